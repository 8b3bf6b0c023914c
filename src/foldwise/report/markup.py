"""Filling the templates and writing a page. Every value is escaped unless a template says otherwise."""

import re
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from foldwise.errors import InputError
from foldwise.text import plain, quote


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def page_path(given: str | PathLike[str]) -> Path:
    """Refuses any name but a web page's, so that a slip of the hand cannot overwrite a table."""
    path = Path(given).expanduser()
    if path.suffix.casefold() not in (".html", ".htm"):
        raise InputError(
            f"The report is a web page, and {quote(path)} is not named like one. End the name in .html."
        )
    return path


def write_page(path: Path, template: str, **values: Any) -> Path:
    page = render(template, **values)
    try:
        path.write_text(page, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {quote(path)}: {error.strerror}. Choose another path.") from error
    return path


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("foldwise.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: plain(value) if type(value) is str else value,
    )
    environment.filters["whole_options"] = _whole_options
    return environment


def _whole_options(text: str) -> Markup:
    """A browser would break a line inside --group, at either hyphen."""
    parts = re.split(r"(?<!\S)(--[a-z-]{1,20})", plain(text))
    kept = Markup('<span class="option">{}</span>')
    return Markup().join(kept.format(part) if at % 2 else part for at, part in enumerate(parts))
