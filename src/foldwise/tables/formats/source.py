"""The bytes of a file or of standard input, unpacked. They give the format, whatever the name says."""

import bz2
import gzip
import io
import lzma
import mmap
import sys
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Literal, TypeAlias

import pyarrow as pa

from foldwise.errors import InputError
from foldwise.text import listed, quote, suggestion

Content: TypeAlias = bytes | mmap.mmap
Format: TypeAlias = Literal["Parquet", "Feather", "workbook", "text"]

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGED = (OSError, EOFError, ValueError, RuntimeError, lzma.LZMAError, zlib.error, zipfile.BadZipFile)
_WORKBOOK_PARTS = {"[Content_Types].xml", "content.xml"}


def load(path: str, notes: list[str]) -> Content:
    content = sys.stdin.buffer.read() if path == "-" else _open(Path(path).expanduser())
    for magic, (name, unpack) in _PACKINGS.items():
        if content[: len(magic)] == magic:
            try:
                unpacked = unpack(bytes(content))
            except InputError:
                raise
            except _DAMAGED as e:
                raise InputError(f"Its {name} data cannot be unpacked ({e}). Save or copy it again.") from e
            if unpacked is not None:
                notes.append(name)
                content = unpacked
                break
    if content[257:263] in (b"ustar\0", b"ustar "):
        raise InputError("It is a tar archive. Unpack it, and name one table.")
    return content


def format_of(content: Content) -> Format:
    if content[:5] == b"PAR1\x15":
        return "Parquet"
    if content[:8] == b"ARROW1\0\0":
        return "Feather"
    return "workbook" if content[:4] in (_ZIP, _OLD_EXCEL) else "text"


def _open(path: Path) -> Content:
    if path.is_dir():
        raise InputError("It is a folder. Name a file in it.")
    try:
        with path.open("rb") as file:
            # A map spares a large file one whole copy. A pipe has no size, and is read.
            large = path.stat().st_size > 2**24
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if large else file.read()
    except FileNotFoundError:
        nearest = suggestion(path.name, (other.name for other in path.parent.glob("*")))
        remedy = nearest if nearest.endswith("?") else "Check the path."
        raise InputError(f"There is no such file. {remedy}") from None
    except OSError as error:
        raise InputError(f"{error.strerror}. Check the path and its permissions.") from error


def _unzip(content: bytes) -> bytes | None:
    """The one file in an archive; None for a workbook, which is an archive too."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if _WORKBOOK_PARTS & set(archive.namelist()):
            return None
        names = [n for n in archive.namelist() if not n.endswith("/") and not Path(n).name.startswith(".")]
        if len(names) != 1:
            raise InputError(
                f"It holds {listed(map(quote, names)) or 'no file'}. Unpack it, and name one table."
            )
        return archive.read(names[0])


def _unzstd(content: bytes) -> bytes:
    return bytes(pa.input_stream(pa.py_buffer(content), "zstd").read())


_PACKINGS: dict[bytes, tuple[str, Callable[[bytes], bytes | None]]] = {
    b"\x1f\x8b": ("gzip", gzip.decompress),
    b"BZh": ("bzip2", bz2.decompress),
    b"\xfd7zXZ\0": ("xz", lzma.decompress),
    b"\x28\xb5\x2f\xfd": ("zstd", _unzstd),
    _ZIP: ("zip", _unzip),
}
