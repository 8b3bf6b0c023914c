"""Bytes into text. A few letters fit nearly any code page, so only the commonest is taken unasked."""

import codecs
import re

import chardet

from foldwise.errors import InputError
from foldwise.tables.formats.source import Content
from foldwise.text import quote

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "iso2022_jp", "cp1252"]
_BLOCK = 2**16
_NAME_ENCODING = (
    "Name its encoding with --encoding, or save it as UTF-8. Windows writes cp1252 in Western Europe, "
    "cp1250 in Central Europe, cp1251 for Cyrillic, cp1253 for Greek and cp932 for Japanese."
)

# Read as Windows-1252, a Western word has its accents beside plain letters. Other scripts have words of
# accents alone, or with signs among the letters.
_WORD = re.compile("[A-Za-z\xa1-\uffff]+")
_ACCENT = "[À-ÖØ-öø-ÿœšž]"
_WESTERN = re.compile(f"[A-Za-z]{_ACCENT}|{_ACCENT}[A-Za-z]")
_SIGNS = re.compile(r"[€£°±–—‘’“”„«»…]+|([²³¼½¾µ×÷§©®™ºªØø·•¥¢‰´¿¡])\1*")
_GARBLED = re.compile(rf"^[^A-Za-z]+$|[ƒ‚ˆ†‡¤¦¬¯¶Ÿ]|[A-Za-z][£¥³¹¿][a-z]|{_ACCENT}{{4}}")


def as_utf8(content: Content, given: str | None, notes: list[str]) -> Content:
    """UTF-8 is left as it is, and is checked when it is parsed."""
    encoding = codecs.lookup(given or _encoding_of(content)).name
    name = encoding.upper().removesuffix("-SIG").replace("CP125", "Windows-125")
    guessed = not given and encoding == "cp1252"
    notes.append(f"{name} (if letters look wrong, use --encoding)" if guessed else name)
    try:
        return content if name == "UTF-8" else str(content, encoding).encode()
    except UnicodeError as error:
        raise not_all("UTF-8 or Windows-1252" if guessed else name) from error


def not_all(name: str) -> InputError:
    return InputError(f"It is not all {name} text. {_NAME_ENCODING}")


def _encoding_of(content: Content) -> str:
    """As chardet names it, from the first block that is more than ASCII, which all encodings share."""
    blocks = ((at, content[at : at + _BLOCK]) for at in range(0, len(content), _BLOCK))
    start = next((at for at, b in blocks if not b.isascii() or b"\0" in b or b"\x1b" in b), len(content))
    sample = content[start : start + 2 * _BLOCK]
    # Given more than `max_bytes`, chardet allows for a character that is cut in two.
    found = chardet.detect(sample, max_bytes=_BLOCK + 4, include_encodings=_ENCODINGS)["encoding"]
    if found is None:
        raise InputError(
            f"It is not Parquet, Feather, a workbook or text in a usual encoding. {_NAME_ENCODING}"
        )
    if codecs.lookup(found).name == "cp1252":
        _refuse_other_scripts(sample.decode(found, "replace"))
    return found


def _refuse_other_scripts(text: str) -> None:
    words = [w for w in dict.fromkeys(_WORD.findall(text)) if not w.isascii() and not _SIGNS.fullmatch(w)]
    garbled = list(filter(_GARBLED.search, words))
    if len(garbled) > sum(bool(_WESTERN.search(word)) and not _GARBLED.search(word) for word in words):
        raise InputError(
            f"It is not UTF-8, and in Windows-1252 it reads {quote(garbled[0][:20])}. {_NAME_ENCODING}"
        )
