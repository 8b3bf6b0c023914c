"""Which encoding a text file has, as chardet names it."""

import re

from foldwise.errors import InputError
from foldwise.tables.formats.source import Content

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]

_BLOCK = 2**16
# A few accents fit nearly any code page, so other scripts are on offer only where a whole word is not ASCII.
_LATIN = [*UNICODE, "cp1252"]
_ANY_SCRIPT = [*_LATIN, "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "cp949"]
_WHOLE_WORD = re.compile(
    rb"([\x80-\xff])(?!\1)[\x80-\xff]{3}"
    rb"|[\x88-\x90][@-\xfc][\x88-\x9f]|[\x88-\x9f][@-\xfc][\x88-\x90]"  # kanji may end in an ASCII byte
)


def encoding_of(content: Content) -> str:
    import chardet

    sample = _sample(content)
    offered = _ANY_SCRIPT if _WHOLE_WORD.search(sample) else _LATIN
    encoding = chardet.detect(sample, include_encodings=offered)["encoding"]
    if encoding is None:
        raise InputError(
            "It is not Parquet, Feather, a workbook or text in a usual encoding. "
            "Name its encoding with --encoding, or save it as UTF-8."
        )
    return encoding


def _sample(content: Content) -> bytes:
    """ASCII and repeats say nothing of the encoding, so these are the distinct cells that hold more."""
    blocks = range(0, len(content), _BLOCK)
    start = next((at for at in blocks if not content[at : at + _BLOCK].isascii()), 0)
    # It ends between two characters: at a multiple of four bytes, after a digit, a separator or a NUL.
    ends = range(start + _BLOCK, len(content), 4)
    block = content[start : next((at for at in ends if content[at - 1] < ord("@")), len(content))]
    if b"\0" in block:  # UTF-16, UTF-32 or no text at all, where one byte is no separator
        return block
    return b"".join(
        dict.fromkeys(cell + b" " for cell in re.split(rb"[,;\t\r\n]", block) if not cell.isascii())
    )
