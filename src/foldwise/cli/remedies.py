"""A remedy names Python's arguments. On the command line it names the options."""

import re
import shlex

_SAME = (
    "cv|test|task|positive|target|group|time|horizon|weight|drop|seed|repeats|window|period|embargo|buffer"
)
_RENAMED = {"k": "folds", "metrics": "metric"}
_PHRASES = {
    "infer=False": "--no-infer",
    "shuffle=True": "leave out --no-shuffle",
    "pass time=numpy.arange(len(table))": "add a column of row numbers for it",
}
_QUOTED = r'"[^"\n]*"'
_REMEDY = re.compile(
    rf"{_QUOTED}|{'|'.join(map(re.escape, _PHRASES))}"
    r"|\b(?:cv=)?fw\.(?P<splitter>kfold|holdout|leave_one_out|walk_forward|purged|spatial)"
    rf'(?:\((?P<given>(?:{_QUOTED}|[^")\n])*)\))?'
    rf"|\b(?P<name>{_SAME}|{'|'.join(_RENAMED)})="
    rf'(?P<value>{_QUOTED}|\[(?:{_QUOTED}|[^]"\n])*\]|\d+(?:\.\d+)?|(?!\w))'
)


def as_options(message: str) -> str:
    """Quoted text is the user's, and is left alone."""
    return _REMEDY.sub(_as_option, message)


def _as_option(match: re.Match[str]) -> str:
    if match["splitter"]:
        return _splitter(match["splitter"], match["given"] or "")
    if name := match["name"]:
        option = f"--{_RENAMED.get(name, name)}"
        return " ".join(f"{option} {word}".rstrip() for word in _words(match["value"]) or [match["value"]])
    return _PHRASES.get(match[0], match[0])


def _splitter(kind: str, given: str) -> str:
    if kind == "kfold":
        return f"--cv {given or 5}"
    if kind == "spatial" and given:
        return f"--space {' '.join(_words(given))} --size {given.rpartition('size=')[2]}"
    cv = "loo" if kind == "leave_one_out" else kind.replace("_", "-")
    return f"--cv {cv}" + (f" --{'share' if kind == 'holdout' else 'folds'} {given}" if given else "")


def _words(text: str) -> list[str]:
    """Each quoted name, as a shell would need it."""
    return [shlex.quote(each[1:-1]) for each in re.findall(_QUOTED, text)]
