"""What a user can say about a file, where the file itself does not settle it."""

from dataclasses import dataclass, replace

from foldwise.data.dates import ORDERS, DateOrder
from foldwise.errors import InputError
from foldwise.text import quote

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", " ": "space"}
_SPELT = {"\\t": "\t", "point": ".", **{word: sign for sign, word in SEPARATORS.items()}}


@dataclass(frozen=True)
class Options:
    sheet: str | int | None = None
    date_order: DateOrder | None = None
    decimal: str | None = None
    separator: str | None = None
    encoding: str | None = None
    header: bool | int | None = None  # whether there is one, or its line

    @property
    def lines_above(self) -> int:
        """How many lines to pass over, where the header's line is given."""
        return 0 if isinstance(self.header, bool | None) else self.header - 1

    def checked(self) -> "Options":
        """These options with "tab", "comma" and the like turned into their signs."""
        separator, decimal = (
            None if sign is None else _SPELT.get(str(sign).lower(), str(sign))
            for sign in (self.separator, self.decimal)
        )
        if separator is not None and (len(separator) != 1 or separator.isalnum() or separator in '"\r\n'):
            raise InputError(f'Cannot separate columns by {quote(separator)}. Give one character, or "tab".')
        if decimal not in (None, ".", ","):
            raise InputError(f'The decimal mark cannot be {quote(decimal)}. Use "." or ",".')
        if self.date_order not in (None, *ORDERS):
            raise InputError(f'There is no date order {quote(self.date_order)}. Use "dmy", "mdy" or "ymd".')
        if not isinstance(self.header, bool | None) and not (
            isinstance(self.header, int) and self.header > 0
        ):
            raise InputError(
                f"The header cannot be on line {quote(self.header)}. Lines count from 1; "
                "header=False says that there is none."
            )
        try:
            "text".encode(self.encoding or "utf-8")
        except (LookupError, TypeError, UnicodeError):
            raise InputError(
                f'There is no encoding {quote(self.encoding)}. Use a name such as "utf-8" or "cp1252".'
            ) from None
        return replace(self, separator=separator, decimal=decimal)
