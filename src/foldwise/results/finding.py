"""Something about the data or a result that changes how far a score can be trusted."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    code: str
    columns: tuple[str, ...]
    message: str
