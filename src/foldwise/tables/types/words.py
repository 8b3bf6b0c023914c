"""Columns of words: missing cells, truth values, and one word typed two ways."""

from collections import defaultdict
from unicodedata import normalize

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.tables.cells import MISSING, Text, all_match, probe
from foldwise.text import quote

_MOST_LABELS = 50


def as_words(text: Text, name: str) -> pd.Series:
    missing = pc.is_in(text, pa.array(MISSING, text.type))
    if pc.any(missing).as_py():
        # Among two-letter codes, NA is Namibia or North America.
        if all_match(text.filter(pc.invert(missing)), "^[A-Z]{2}$"):
            missing = pc.and_(missing, pc.not_equal(text, "NA"))
        text = pc.if_else(missing, None, text)
    return text.to_pandas().rename(name)


def as_truths(words: pd.Series) -> pd.Series | None:
    first = words.first_valid_index()
    if first is None or words[first].lower() not in ("true", "false"):
        return None
    lower = words.str.lower()
    if not lower.dropna().isin(["true", "false"]).all():
        return None
    return (lower == "true").astype("boolean").mask(words.isna()) if words.hasnans else lower == "true"


def one_spelling(words: pd.Series, text: Text, notes: list[str]) -> pd.Series:
    """Among a few labels, "Male", "MALE" and "male." all take the commonest spelling."""
    if len(probe(text).unique()) > _MOST_LABELS or len(counts := words.value_counts()) > _MOST_LABELS:
        return words
    spellings = defaultdict(list)
    for label in counts.index:
        spellings[normalize("NFKC", label).casefold().removesuffix(".")].append(label)
    same: dict[str, str] = {}
    for word, (usual, *others) in spellings.items():
        if others and _case_is_style(word, [usual, *others]):
            same |= dict.fromkeys(others, usual)
            notes.append(f"{quote(others[0])} in {quote(words.name)} read as {quote(usual)}")
        elif others:
            notes.append(f"{quote(others[0])} and {quote(usual)} in {quote(words.name)} kept apart")
    return words.replace(same) if same else words


def _case_is_style(word: str, spellings: list[str]) -> bool:
    """Not so in codes such as "a" and "A", or "AaBb" and "AABB"."""
    usual_cases = all(s in (s.lower(), s.upper(), s.title(), s.capitalize()) for s in spellings)
    return usual_cases and (sum(map(str.isalpha, word)) > 2 or word in ("no", "ja", "ok", "si"))
