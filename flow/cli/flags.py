"""Errors name Python's keywords in backticks. On the command line they are spelt as flags."""

import re
from collections.abc import Sequence
from typing import Any

import typer

_KEYWORD = re.compile(r"`(\w+)(?:=([^`]*))?`")


def with_flags(message: str, app: typer.Typer, arguments: Sequence[str]) -> str:
    """Respell each keyword that is an option of the command which `arguments` name.

    `fan_in` becomes --fan-in, `decimal="point"` becomes --decimal point, and `header=False`
    becomes --no-header.
    """
    command: Any = typer.main.get_command(app)
    for word in arguments:
        command = getattr(command, "commands", {}).get(word, command)
    options = {
        name: option
        for option in command.params
        if option.param_type_name == "option"
        for name in (option.name, option.opts[0].lstrip("-").replace("-", "_"))
    }

    def respell(match: re.Match[str]) -> str:
        name, value = match.groups()
        if name not in options:
            return match[0]
        option = options[name]
        if value == "False" and option.secondary_opts:
            return option.secondary_opts[0]
        if value in (None, "True"):
            return option.opts[0]
        return option.opts[0] + " " + value.strip('"')

    return _KEYWORD.sub(respell, message)
