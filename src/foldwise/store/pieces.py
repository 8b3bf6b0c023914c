"""One finished piece of work on disk: an `.npz` file, whose zip checksums show any damage."""

import json
from dataclasses import asdict, dataclass
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from foldwise.data import Array
from foldwise.predictions import Output
from foldwise.store.files import staged

_ABOUT = "about.json"


@dataclass(frozen=True, eq=False)
class Piece:
    """All but the arrays. Keys are in hexadecimal."""

    data: str
    candidates: list[str | None]
    splits: list[str]
    missing: list[list[int]]  # a candidate and a split for each cell that holds no predictions
    asked: list[Output]
    given: list[Output]  # a plain function need not give all that it is asked for
    notes: list[str]

    def write(self, path: Path, arrays: dict[str, Array]) -> None:
        with staged(path) as draft, ZipFile(draft, "w") as archive:
            archive.writestr(_ABOUT, json.dumps(asdict(self)))
            for name, values in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, values, allow_pickle=False)

    @classmethod
    def read(cls, path: Path) -> "Piece":
        with ZipFile(path) as archive:
            return cls(**json.loads(archive.read(_ABOUT)))

    def arrays(self, path: Path) -> dict[str, Array]:
        """`sizes` of the segments of scored rows, and each output as candidates x scored rows x ..."""
        with ZipFile(path) as archive:
            members = ((name, archive.read(f"{name}.npy")) for name in ("sizes", *self.given))
            return {name: np.load(BytesIO(content), allow_pickle=False) for name, content in members}
