"""The Jinja templates of an export's text files."""

from importlib.resources import files
from typing import Any

import jinja2

from codonmesh.hdl.common.heading import made_by
from codonmesh.model.words import counted


def render(package: str, name: str, /, **values: Any) -> str:
    """Fill in a template that ships with `package`. It may use `counted` and `made_by`."""
    text = files(package).joinpath(name).read_text(encoding="utf-8")
    template = jinja2.Template(
        text, trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined
    )
    return template.render(counted=counted, made_by=made_by(), **values)
