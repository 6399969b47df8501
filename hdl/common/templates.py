"""The Jinja templates of an export's text files."""

from importlib.resources import files
from typing import Any

import jinja2

from codonmesh.model.words import counted


def render(package: str, name: str, /, **values: Any) -> str:
    """Fill in a template that ships with `package`. It may call `counted`."""
    text = files(package).joinpath(name).read_text(encoding="utf-8")
    template = jinja2.Template(
        text, trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined
    )
    return template.render(counted=counted, **values)
