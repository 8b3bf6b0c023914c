"""Telling the user where a split inside a fit could not be made to obey the study."""

from dataclasses import dataclass, field
from typing import Any

from foldwise.data import Data
from foldwise.fitting.parts import name_of
from foldwise.fitting.steering.stopping import is_histogram

ROWS_CHANGED = "an earlier step changes the rows"
TOO_FEW = "its training rows have too few groups or moments"


@dataclass(eq=False)
class Notes:
    study: Data
    found: set[str] = field(default_factory=set)

    def about_folds(self, part: Any, reason: str) -> None:
        self._add(f"The folds inside {name_of(part)}", reason)

    def about_stopping(self, part: Any, reason: str) -> None:
        self._add(f"The stopping rows of {name_of(part)}", reason)

    def splitter_replaced(self, part: Any) -> None:
        self.found.add(
            f"The {name_of(part.cv)} inside {name_of(part)} would ignore the study's {self._roles}, "
            "so the study made those folds."
        )

    def internal_split(self, part: Any) -> None:
        if getattr(part, "probability", None) is True:
            self.about_folds(
                part, "it draws them itself. Use CalibratedClassifierCV in place of probability=True"
            )
        elif is_histogram(part):
            self.about_stopping(part, ROWS_CHANGED)
        else:
            self.about_stopping(
                part, "it draws them itself. Switch off its early stopping and tune its iterations"
            )

    def _add(self, subject: str, reason: str) -> None:
        if self._roles:
            self.found.add(f"{subject} may not obey the study's {self._roles}: {reason}.")

    @property
    def _roles(self) -> str:
        roles = {"groups": self.study.group, "time order": self.study.time}
        return " and ".join(name for name, role in roles.items() if role is not None)
