"""Telling the user where a split inside a fit could not be made to obey the study."""

from dataclasses import dataclass, field
from typing import Any

from foldwise.data import Data
from foldwise.fitting.parts import name_of
from foldwise.fitting.stopping import is_histogram

LOST = "an earlier step changes the rows"
FEW = "its training rows have too few groups or moments"


@dataclass(eq=False)
class Notes:
    study: Data
    found: set[str] = field(default_factory=set)

    def folds(self, part: Any, reason: str) -> None:
        self._add(f"The folds inside {name_of(part)}", reason)

    def rows(self, part: Any, reason: str) -> None:
        self._add(f"The stopping rows of {name_of(part)}", reason)

    def replaced(self, part: Any) -> None:
        self.found.add(
            f"The {name_of(part.cv)} inside {name_of(part)} would ignore the study's {self._roles}, "
            "so the study made those folds."
        )

    def unseen(self, part: Any) -> None:
        if getattr(part, "probability", None) is True:
            self.folds(part, "it draws them itself. Use CalibratedClassifierCV in place of probability=True")
        elif is_histogram(part):
            self.rows(part, LOST)
        else:
            self.rows(part, "it draws them itself. Switch off its early stopping and tune its iterations")

    def _add(self, subject: str, reason: str) -> None:
        if self._roles:
            self.found.add(f"{subject} may not obey the study's {self._roles}: {reason}.")

    @property
    def _roles(self) -> str:
        roles = {"groups": self.study.group, "time order": self.study.time}
        return " and ".join(name for name, role in roles.items() if role is not None)
