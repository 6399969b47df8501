"""Options for checking a memory module that the user has replaced in an export's folder."""

from pathlib import Path

from codonmesh.flow.cli.options.groups import headed, option

OWN_MEMORY_OPTIONS = headed(
    "The check",
    {
        "simulator": option(str, "For any check: builtin (default), verilator or icarus.", "NAME"),
        "models": option(
            list[Path],
            "For your own memory module in DIR: a macro's model, or a folder of them. Repeatable.",
            "FILE",
        ),
    },
)
