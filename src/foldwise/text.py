"""Small pieces of wording that messages share."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice


def plain(value: object) -> str:
    """Users' text with control characters spelt out, so that it cannot steer a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in str(value))


def quote(value: object) -> str:
    return f'"{plain(value)}"'


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """'1 row', '1,600 rows'."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[object], most: int = 5, last: str = "and") -> str:
    """'a, b and c', or 'a, b and 7 more' past `most` items."""
    rest = iter(items)
    words = [plain(item) for item in islice(rest, most)]
    if more := sum(1 for _ in rest):
        words.append(f"{more:,} more")
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def name_words(name: str) -> list[str]:
    """The words in a column's name, in lower case, whether it is written "sale_year" or "SaleYear"."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|#", name)]


def suggestion(name: object, known: Iterable[object]) -> str:
    """The remedy for a misspelt name: the nearest known ones, or else what there is."""
    names = {str(candidate).casefold(): candidate for candidate in known}
    if nearest := get_close_matches(str(name).casefold(), names):
        return f"Did you mean {listed((quote(names[match]) for match in nearest), last='or')}?"
    return f"Choose from {listed(map(quote, names.values()), most=12, last='or')}."
