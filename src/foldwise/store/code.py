"""What a function, a class or a module consists of, as values that can be fingerprinted.

The user's own code is read from memory, since that is what runs: its file may have been edited since the
import, and a notebook has none. Line numbers and comments are no part of it.
"""

import dis
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import resolve_name
from io import IOBase
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from foldwise.store.libraries import is_own, is_own_file, release

# Through these, code reaches other code that no reading of it can find.
_DYNAMIC_BUILTINS = {"eval", "exec", "globals"}  # as methods, like a network's `eval`, they are harmless
_DYNAMIC = {
    *("__import__", "import_module", "run_path", "exec_module", "__subclasses__", "sys.modules"),
    *("pd.eval", "pandas.eval", "ne.evaluate", "numexpr.evaluate"),
}
# Text whose names a library looks up among its caller's globals: what marks it, and where the names stand.
_LANGUAGES = {
    "@": r"@(\w+)",  # a pandas query
    "~": r"\b(\w+)\s*[(.]",  # a formula
    "select": r"(?i)\b(?:from|join)\s+(\w+)",  # SQL
}
_HEAP, _IMMUTABLE = 1 << 9, 1 << 8  # flags of a type: any class that Python code makes has the first alone
_BOOKKEEPING = {
    *("__dict__", "__weakref__", "__doc__", "__module__", "__slotnames__", "__firstlineno__", "_abc_impl"),
    *("__annotations__", "__annotate_func__", "__annotations_cache__", "__orig_bases__", "__parameters__"),
    *("__name__", "__file__", "__cached__", "__loader__", "__spec__", "__path__", "__package__"),
    *("__builtins__", "__warningregistry__"),
    # pydantic derives these from a class's fields, settings and decorators, and puts addresses in them.
    *("__pydantic_core_schema__", "__pydantic_validator__", "__pydantic_serializer__"),
    *("__pydantic_parent_namespace__", "__pydantic_setattr_handlers__"),
}


class Untraceable(Exception):
    """What a model does cannot be told from the model. The message says why."""


def of_function(function: FunctionType) -> Any:
    # Not `__module__`, which a decorator copies from the function that it wraps.
    module, code = function.__globals__.get("__name__") or "", function.__code__
    captured = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # a variable with no value yet
            captured.append(cell.cell_contents)
    bound = captured, function.__defaults__, function.__kwdefaults__
    if not (is_own(module) or is_own_file(module, function.__globals__.get("__file__"))):
        return of_library(module), code.co_qualname, code.co_firstlineno, bound
    return code, bound, _members(function), list(_reached(function))


def of_code(code: CodeType) -> Any:
    arguments = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags
    names = code.co_name, code.co_names, code.co_varnames, code.co_freevars
    return code.co_code, code.co_exceptiontable, code.co_consts, names, arguments


def of_class(kind: type) -> Any:
    if (not is_own(kind.__module__) or _compiled(kind.__module__)) and _goes_by_name(kind):
        return of_name(kind.__module__, kind.__qualname__)
    if vars(kind).get("__pydantic_complete__") is False:
        raise Untraceable(f"{kind.__name__} names a class that pydantic has yet to look up")
    return kind.__name__, type(kind), kind.__bases__, _members(kind)


def of_module(module: ModuleType) -> Any:
    if not is_own(module.__name__):
        return of_library(module.__name__)
    return Path(str(module.__file__)).read_bytes() if _compiled(module.__name__) else _members(module)


def of_name(module: str, name: str) -> Any:
    """For what can only be named, such as a compiled function."""
    return name, sys.modules[module] if is_own(module) else of_library(module)


def of_library(module: str) -> Any:
    return module, release(module.partition(".")[0])


def imports(function: FunctionType) -> list[str]:
    """The modules that its body imports, by the names that it gives."""
    steps = (step for code in _nested(function.__code__) for step in dis.get_instructions(code))
    return [step.argval for step in steps if step.opname == "IMPORT_NAME"]


def _goes_by_name(kind: type) -> bool:
    """A class from `exec`, `type(...)` or a factory claims a module that does not define it."""
    if kind.__flags__ & (_HEAP | _IMMUTABLE) != _HEAP:
        return True
    with suppress(AttributeError):
        found: Any = reduce(getattr, kind.__qualname__.split("."), sys.modules.get(kind.__module__))
        return found is kind
    return False


def _members(holder: Any) -> dict[str, Any]:
    return {name: value for name, value in sorted(vars(holder).items()) if name not in _BOOKKEEPING}


def _compiled(module: str) -> bool:
    return str(getattr(sys.modules.get(module), "__file__", "")).endswith(tuple(EXTENSION_SUFFIXES))


def _reached(function: FunctionType) -> Iterator[Any]:
    """All that a function reads outside itself: globals, imports, and what the process was started with."""
    scope, codes = function.__globals__, list(_nested(function.__code__))
    for code in codes:
        yield from _loaded(code, scope)
    names = [name for code in codes for name in code.co_names]
    values = [*(value for code in codes for value in code.co_consts), *map(scope.get, names)]
    texts = [value for value in values if isinstance(value, str) and value != function.__doc__]
    yield [(name, scope[name]) for text in texts for name in _named_in(text) if name in scope]
    if {"environ", "getenv"}.intersection(names):
        yield [(name, os.environ[name]) for name in sorted(set(texts).intersection(os.environ))]
    if {"argv", "parse_args", "parse_known_args"}.intersection(names):
        yield sys.argv[1:]


def _loaded(code: CodeType, scope: dict[str, Any]) -> Iterator[Any]:
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for at, step in enumerate(steps):
        if step.opcode not in dis.hasname:
            continue
        name, is_global = step.argval, step.opname in ("LOAD_GLOBAL", "LOAD_NAME")
        if _is_dynamic(name, is_global, str(steps[at - 1].argval)):
            raise Untraceable(f"{code.co_name} finds code as it runs, with {name}")
        reads = name in ("environ", "getenv") or (is_global and scope.get(name) is os.getenv)
        if reads and steps[at + 1].opname != "CONTAINS_OP":
            yield _variables(steps[at + 1 :], scope)
        if is_global and name in scope:
            yield name, scope[name], _setting(scope[name], steps, at + 1)
        elif step.opname == "IMPORT_NAME":
            level, members = steps[at - 2].argval, steps[at - 1].argval
            yield from _imported(resolve_name("." * level + name, scope.get("__package__")), members or ())


def _setting(value: Any, steps: list[dis.Instruction], at: int) -> Any:
    """What the steps from `at` read from a module, such as `wandb.config`, which its version does not fix."""
    if not isinstance(value, ModuleType):
        return None
    while isinstance(value, ModuleType) and steps[at].opname in ("LOAD_ATTR", "LOAD_METHOD"):
        value, at = vars(value).get(steps[at].argval), at + 1
    # The whole environment differs from one shell to the next, so it counts only where it is read.
    return None if callable(value) or isinstance(value, ModuleType | IOBase) or value is os.environ else value


def _variables(steps: list[dis.Instruction], scope: dict[str, Any]) -> list[tuple[str, str]]:
    """Those that the steps after `environ` or `getenv` may read: all whose names start as the key does.

    For a key that is only known as the code runs, that is the whole environment.
    """
    key = next(step for step in steps if step.opname not in ("LOAD_ATTR", "LOAD_METHOD", "PUSH_NULL"))
    text = {"LOAD_CONST": key.argval, "LOAD_GLOBAL": scope.get(str(key.argval))}.get(key.opname)
    start = re.split(r"\W", text)[0].upper() if isinstance(text, str) else ""
    return sorted(pair for pair in os.environ.items() if pair[0].upper().startswith(start))


def _named_in(text: str) -> list[str]:
    patterns = (pattern for mark, pattern in _LANGUAGES.items() if mark in text.lower())
    return [name for pattern in patterns for name in re.findall(pattern, text)]


def _is_dynamic(name: str, is_global: bool, owner: str) -> bool:
    return name in _DYNAMIC or (is_global and name in _DYNAMIC_BUILTINS) or f"{owner}.{name}" in _DYNAMIC


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _imported(module: str, members: tuple[str, ...]) -> Iterator[Any]:
    top = module.partition(".")[0]
    if not is_own(module):
        yield of_library(module)
        return
    try:
        loaded = import_module(module)
    except ImportError as error:
        raise Untraceable(f"it imports {module}, which cannot be found") from error
    for member in members:
        yield getattr(loaded, member) if hasattr(loaded, member) else import_module(f"{module}.{member}")
    if not members:
        yield sys.modules[top]
