"""From the fold options to the `cv` of a study."""

import re
from typing import Any

from foldwise import splits
from foldwise.cli.options import Folds
from foldwise.errors import InputError
from foldwise.text import listed, quote

_OPTIONS = {
    "kfold": ("folds", "repeats", "no_shuffle", "no_stratify"),
    "holdout": ("share", "repeats"),
    "walk-forward": ("folds", "window", "period"),
    "purged": ("folds", "embargo"),
    "spatial": ("folds", "space", "size", "buffer"),
    "loo": (),
}


def choose_cv(options: Folds) -> Any:
    """Options that suit one kind of splitter only, such as --window, choose it by themselves."""
    names = dict.fromkeys(name for own in _OPTIONS.values() for name in own)
    given = {
        name: value for name in names if (value := getattr(options, name)) is not None and value is not False
    }
    kind = options.cv and options.cv.casefold().replace("_", "-").replace("leave-one-out", "loo")
    if kind and kind.lstrip("-").isdecimal():
        if given.setdefault("folds", int(kind)) != int(kind):
            raise InputError(f"--cv is {kind} and --folds is {given['folds']}. Leave one of them out.")
        kind = None
    if kind is None and given.keys() <= {"folds"}:
        return given.get("folds")
    kind = kind or max(_OPTIONS, key=lambda each: len(given.keys() & set(_OPTIONS[each])))
    if re.fullmatch(r"0?\.\d+|\d+%", kind):
        raise InputError(f"--cv is {quote(kind)}, which is a share. For one such split, use --share {kind}.")
    if kind not in _OPTIONS and "." not in kind and "/" not in kind:
        raise InputError(
            f"There is no --cv {quote(options.cv)}. Use a number, {', '.join(_OPTIONS)} or a fold file."
        )
    if misfits := [f"--{name.replace('_', '-')}" for name in given if name not in _OPTIONS.get(kind, ())]:
        used = kind if kind in _OPTIONS else "a fold file"
        raise InputError(
            f"{listed(misfits)} cannot be used with {used}. Leave that out, or choose another --cv."
        )
    return _splitter(kind, given) if kind in _OPTIONS else options.cv


def _splitter(kind: str, given: dict[str, Any]) -> Any:
    if "folds" in given:
        given["k"] = given.pop("folds")
    if kind == "kfold":
        shuffle, stratify = (not given.pop(name, False) for name in ("no_shuffle", "no_stratify"))
        return splits.kfold(shuffle=shuffle, stratify=stratify, **given)
    if kind == "spatial":
        if not {"space", "size"} <= given.keys():
            raise InputError(
                "Spatial folds need coordinates and a block's side. Add --space X Y and --size 1."
            )
        return splits.spatial(*given.pop("space"), **given)
    return getattr(splits, {"loo": "leave_one_out"}.get(kind, kind.replace("-", "_")))(**given)
