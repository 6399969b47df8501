"""Groups of options, which a command takes as `**options`.

@with_options(CSV_OPTIONS, TRAINING_OPTIONS)
def command(data: str, **options: Any) -> None:
    train(data, **options)  # `options` holds only those that were given
"""

import functools
import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from codonmesh.model.errors import InputError

Command = Callable[..., None]


@dataclass(frozen=True)
class Option:
    """What typer needs to know of an option, and how `parse(name, value)` makes its argument."""

    annotation: Any
    parse: Callable[[str, Any], Any] = lambda name, value: value


def option(kind: Any, text: str, metavar: str | None = None, *names: str) -> Option:
    return Option(Annotated[kind | None, typer.Option(*names, help=text, metavar=metavar)])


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

    return Option(option(list[str] if repeated else str, text, metavar).annotation, parse)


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
