"""Filling the templates. Every value is escaped unless a template says otherwise."""

import re
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from foldwise.text import plain


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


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
