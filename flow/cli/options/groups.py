"""Groups of options, which a command takes as `**options`.

@with_options(CSV_OPTIONS, TRAINING_OPTIONS)
def command(data: str, **options: Any) -> None:
    train(data, **options)  # `options` holds only those that were given
"""

import functools
import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from codonmesh.model.errors import InputError

Command = Callable[..., None]


@dataclass(frozen=True)
class Option:
    """What typer needs to know of an option, and how `parse(name, value)` makes its argument."""

    kind: Any
    text: str
    metavar: str | None = None
    names: tuple[str, ...] = ()
    heading: str | None = None
    parse: Callable[[str, Any], Any] = lambda name, value: value

    @property
    def annotation(self) -> Any:
        details: dict[str, Any] = {
            "help": self.text,
            "metavar": self.metavar,
            "rich_help_panel": self.heading,
        }
        return Annotated[self.kind | None, typer.Option(*self.names, **details)]


def option(kind: Any, text: str, metavar: str | None = None, *names: str) -> Option:
    return Option(kind, text, metavar, names)


def headed(heading: str, options: Mapping[str, Option]) -> dict[str, Option]:
    """The options, to be listed under this heading in a command's help."""
    return {name: replace(each, heading=heading) for name, each in options.items()}


def under(heading: str) -> Callable[..., Any]:
    """`typer.Option` for a command's own options that are listed under this heading."""
    return functools.partial(typer.Option, rich_help_panel=heading)


class GroupedHelp(TyperCommand):
    """A command whose help has a section for each heading, without typer's slow boxes."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for each in self.get_params(ctx):
            usual = "Arguments" if each.param_type_name == "argument" else "Options"
            if record := each.get_help_record(ctx):
                heading = getattr(each, "rich_help_panel", None) or usual
                sections.setdefault(heading, []).append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)


def numbers(
    text: str, metavar: str, separator: str, example: str, count: int = 0, repeated: bool = False
) -> Option:
    """An option of whole numbers between separators: exactly `count` of them, or any if 0."""

    def parse(name: str, value: Any) -> tuple[Any, ...]:
        if isinstance(value, list):
            return tuple(parse(name, each) for each in value)
        parts = re.split(separator, value.lower())
        whole = all(re.fullmatch(r"\s*-?\d{1,18}\s*", part) for part in parts)
        if not whole or count not in (0, len(parts)):
            raise InputError(f"`{name}` must be like {example}, not {value!r}")
        return tuple(map(int, parts))

    return Option(list[str] if repeated else str, text, metavar, parse=parse)


def with_options(*groups: Mapping[str, Option]) -> Callable[[Command], Command]:
    """Give a command these groups of options, in place of its `**options`."""
    shared = {name: each for group in groups for name, each in group.items()}

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**values: Any) -> None:
            options = {name: values.pop(name) for name in shared}
            given = {name: value for name, value in options.items() if value not in (None, [])}
            command(**values, **{name: shared[name].parse(name, given[name]) for name in given})

        *own, _ = inspect.signature(command).parameters.values()
        keyword = inspect.Parameter.KEYWORD_ONLY
        added = [
            inspect.Parameter(name, keyword, default=None, annotation=each.annotation)
            for name, each in shared.items()
        ]
        run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in (*own, *added)}
        return run

    return decorate
