"""The models that `--model` names."""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from foldwise import models
from foldwise.data import Data
from foldwise.errors import FitError, InputError
from foldwise.procedures.entry import decided
from foldwise.procedures.tuning.grid import tune
from foldwise.text import plain, quote, suggestion


def choose_models(names: list[str], data: Data, tuned: bool) -> dict[str, Any]:
    """By the name to show. Where the target leaves the task open, the user's own model settles it for all."""
    names = list(
        dict.fromkeys(name.casefold() if name.casefold() in models.NAMES else name for name in names)
    )
    own = {name: _load(name) for name in names if name not in models.NAMES}
    if tuned and not {"linear", "trees"} & set(names):
        raise InputError(
            "--tune has grids for linear and trees only. Wrap your own model in fw.tune in its file."
        )
    for model in own.values():
        data = decided(data, model)
    short = [name.rpartition(":")[2] for name in names]
    return {
        label if short.count(label) == 1 else name: own[name] if name in own else _builtin(name, data, tuned)
        for name, label in zip(names, short, strict=True)
    }


def _builtin(name: str, data: Data, tuned: bool) -> Any:
    model = models.builtin(name, data)
    grid = models.grid(name, model) if tuned else {}
    return tune(model, grid) if grid else model


def _load(reference: str) -> Any:
    file, _, name = reference.rpartition(":")
    if reference.endswith(".py"):
        raise InputError(f"--model is only the file {quote(reference)}. Add the model's name: FILE.py:NAME.")
    if not file.endswith(".py"):
        raise InputError(
            f"There is no model {quote(reference)}. Use {', '.join(models.NAMES)} or FILE.py:NAME."
        )
    if not Path(file).is_file():
        raise InputError(f"There is no file {quote(file)} for --model. Check the path.")
    module = _import(Path(file).resolve())
    if not hasattr(module, name):
        defined = [each for each in vars(module) if not each.startswith("_")]
        raise InputError(f"{quote(file)} defines no {quote(name)}. {suggestion(name, defined)}")
    return getattr(module, name)


def _import(path: Path) -> ModuleType:
    """Under a name that shadows no other module, and pickled whole, since workers cannot import that name."""
    spec = spec_from_file_location(f"model_file_{path.stem.replace('.', '_')}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    sys.path.append(str(path.parent))
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise FitError(
            f"{quote(path.name)} failed to run: {type(error).__name__}: {plain(error)}. Mend it."
        ) from error
    cloudpickle.register_pickle_by_value(module)
    return module
