"""Something about the data or a result that changes how far a score can be trusted."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """The message says it all: the evidence, both scores where there are any, and the fix."""

    code: str
    columns: tuple[str, ...]
    message: str
    fix: str | None = None  # the Python argument that settles it, where one does
    leak: bool = False  # it flatters a score, and nothing that the user declared stops that
    leads: bool = False  # the study's own scores are in doubt, so it is shown before them
    obeyed: bool = False  # the study's split already keeps it out
    metric: str | None = None  # of the quick model's two scores
    with_leak: float | None = None
    without_leak: float | None = None
