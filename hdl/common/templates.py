"""The Jinja templates of an export's text files."""

from importlib.resources import files
from typing import Any

import jinja2

from codonmesh.hdl.common.heading import made_by
from codonmesh.model.support.words import counted


def render(package: str, name: str, /, **values: Any) -> str:
    """Fill in a template that ships with `package`."""
    return render_text(template_text(package, name), **values)


def template_text(package: str, name: str) -> str:
    return files(package).joinpath(name).read_text(encoding="utf-8")


def render_text(text: str, /, **values: Any) -> str:
    """Fill in a template, which may use `counted` and `made_by`."""
    return str(sections_of(text, **values))


def sections_of(text: str, /, **values: Any) -> Any:
    """As `render_text`, but each `{% set name %}` block of the template becomes an attribute."""
    template = jinja2.Template(
        text, trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined
    )
    return template.make_module({"counted": counted, "made_by": made_by(), **values})
