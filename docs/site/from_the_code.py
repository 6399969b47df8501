"""A Sphinx extension that fills in the reference from the installed code.

A page asks for that by a line such as `<!-- from the code: commands -->`. Live objects are read,
since the functions' shared keywords join their signatures and docstrings only at run time.
"""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

import numpy as np
import typer
from numpy.typing import ArrayLike
from sphinx.application import Sphinx

import codonmesh
from codonmesh.flow.cli.app import app

ROOT = Path(__file__).resolve().parents[2]
REQUEST = re.compile(r"^<!-- from the code: (.+) -->$", re.M)
POINTER = re.compile(r"^See the docstring of \[.+\]\(\.\./\.\./(.+)\)\.$", re.M)


def setup(sphinx: Sphinx) -> None:
    sphinx.connect("source-read", fill_in)


def fill_in(sphinx: Sphinx, page: str, source: list[str]) -> None:
    writers = {
        "commands": lambda: commands(typer.main.get_command(app), "codonmesh"),
        "public API": public_api,
        "modules": lambda: modules(source[0]),
    }
    filled = REQUEST.sub(lambda line: "\n\n".join(writers[line[1]]()), source[0])
    source[0] = POINTER.sub(_rules, filled)


def _rules(line: re.Match[str]) -> str:
    """A file's docstring without its first paragraph, which speaks of the code."""
    source = ast.parse((ROOT / line[1]).read_text(encoding="utf-8"))
    _, rules = (ast.get_docstring(source) or "").split("\n\n", 1)
    return rules


def commands(command: Any, name: str) -> Iterator[str]:
    """A command's help with its options in their groups, and then that of its subcommands."""
    subcommands = getattr(command, "commands", {})
    arguments = [item for item in command.params if item.param_type_name == "argument"]
    usage = ["COMMAND"] if subcommands else [_argument(item) for item in arguments]
    yield f"## {name.removeprefix('codonmesh ')}"
    yield f"```text\n{' '.join([name, *usage, '[OPTIONS]'])}\n```"
    yield _help(inspect.cleandoc(command.help))
    groups = {"Argument": [(f"`{_argument(item)}`", _meaning(item)) for item in arguments]}
    for option in command.params:
        if option not in arguments and not option.hidden:
            row = _flags(option), _meaning(option)
            groups.setdefault(option.rich_help_panel or "Option", []).append(row)
    for title, rows in groups.items():
        lines = (" | ".join(cell.replace("|", r"\|") for cell in row) for row in rows)
        if rows:
            yield "\n".join([f"{title} | Meaning", "---|---", *lines])
    for word, subcommand in subcommands.items():
        yield from commands(subcommand, f"{name} {word}")


def _argument(argument: Any) -> str:
    name = (argument.metavar or argument.name.upper()).strip("[]")
    return name if argument.required else f"[{name}]"


def _flags(option: Any) -> str:
    value = "" if option.is_flag else f" {option.metavar or 'VALUE'}"
    return " ".join(f"`{flag}{value}`" for flag in [*option.opts, *option.secondary_opts])


def _meaning(parameter: Any) -> str:
    text = _help(" ".join((parameter.help or "").split()))
    if parameter.default is not None and parameter.default is not False:
        return f"{text} Default: {parameter.default}."
    return text


def _help(text: str) -> str:
    """Help as Markdown, with each flag set as code."""
    return re.sub(r"`[^`]*`|(--[a-z][a-z-]*)", lambda at: f"`{at[1]}`" if at[1] else at[0], text)


def public_api() -> Iterator[str]:
    members = {name: getattr(codonmesh, name) for name in codonmesh.__all__}
    for title, is_class in ("Functions", False), ("Classes", True):
        yield f"## {title}"
        for name in sorted(members, key=str.lower):
            if inspect.isclass(members[name]) == is_class:
                yield from _entry(name, members[name], "###")


def modules(markdown: str) -> Iterator[str]:
    """Each function, class or module that the page names in full."""
    for name in dict.fromkeys(re.findall(r"`codonmesh\.(\w+\.[\w.]+)`", markdown)):
        yield from _named(name)


def _named(name: str) -> Iterator[str]:
    member = resolve_name(f"codonmesh.{name}")
    if not inspect.ismodule(member):
        yield from _entry(name, member, "##")
        return
    yield f"## {name}"
    yield _docstring(member)
    for short, item in vars(member).items():
        if short[0] != "_" and callable(item) and inspect.getmodule(item) is member:
            yield from _entry(short, item, "###")


def _entry(name: str, member: Any, heading: str) -> Iterator[str]:
    yield f"{heading} `{name}`"
    is_error = inspect.isclass(member) and issubclass(member, Exception)
    if not is_error:
        yield f"```python\n{_signature(name.rpartition('.')[2], member)}\n```"
    yield _docstring(member)
    if inspect.isclass(member):
        yield from _members(member)


def _members(kind: type) -> Iterator[str]:
    """A class's public methods and properties, with those of its bases in codonmesh."""
    bases = [base for base in reversed(kind.__mro__) if base.__module__.startswith("codonmesh")]
    others = []
    for name, item in {key: value for base in bases for key, value in vars(base).items()}.items():
        if name[0] == "_":
            continue
        if inspect.isfunction(item):
            name += f"({', '.join(list(inspect.signature(item).parameters)[1:])})"
        elif not isinstance(item, property | cached_property):
            continue
        if meaning := textwrap.indent(_docstring(item), "    ").strip():
            yield f"`.{name}`\n:   {meaning}"
        else:
            others.append(f"`.{name}`")
    if others:
        yield f"It also has {', '.join(others)}."


def _signature(name: str, member: Any) -> str:
    """The signature, with a parameter to a line if it is long."""
    signature, parts = inspect.signature(member), []
    for item in signature.parameters.values():
        if item.kind == item.KEYWORD_ONLY and not any(part[0] == "*" for part in parts):
            parts.append("*")
        part = str(item.replace(annotation=item.empty, default=item.empty))
        if item.annotation is not item.empty:
            part += f": {_type(item.annotation)}"
        if item.default is not item.empty:
            part += " = ..." if item.default is ... else f" = {item.default!r}"
        parts.append(part)
    inside = ", ".join(parts)
    if len(inside) > 70:
        inside = "".join(f"\n    {part}," for part in parts) + "\n"
    if inspect.isclass(member) or signature.return_annotation is signature.empty:
        return f"{name}({inside})"
    return f"{name}({inside}) -> {_type(signature.return_annotation)}"


def _type(kind: Any) -> str:
    """A type as the source spells it: without modules, and with numpy's unions by their names."""
    origin, members = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        arrays = set(get_args(ArrayLike)) if set(get_args(ArrayLike)) <= set(members) else set()
        names = ("ArrayLike" if member in arrays else _type(member) for member in members)
        return " | ".join(dict.fromkeys(names))
    if origin is np.ndarray:
        return "ndarray"
    if inspect.isclass(origin):
        return f"{origin.__name__}[{', '.join(map(_type, members))}]"
    if isinstance(kind, list):
        return f"[{', '.join(map(_type, kind))}]"
    text = kind if isinstance(kind, str) else inspect.formatannotation(kind)
    return {NoneType: "None", ...: "..."}.get(kind) or re.sub(r"\b(\w+\.)+(?=\w)", "", text)


def _docstring(member: Any) -> str:
    """A docstring as Markdown. In numpy's sections, each entry becomes a definition."""
    prose, *sections = re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.getdoc(member) or "", flags=re.M)
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        entries = re.sub(r"^(\S.*)\n    (?=\S)", r"\n`\1`\n:   ", body, flags=re.M)
        prose += f"\n\n**{title}**\n\n{entries}"
    return prose
