"""What commands print: JSON or text on standard output, and progress on standard error."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from codonmesh.model import progress
from codonmesh.model.support.words import aligned

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object instead of text.")]


def print_json(values: Mapping[str, Any]) -> None:
    """Print one object. numpy's scalars and arrays become numbers and lists, paths become text."""

    def plain(value: Any) -> Any:
        return value.tolist() if hasattr(value, "tolist") else str(value)

    print(json.dumps(values, default=plain, allow_nan=False))


def print_facts(facts: Mapping[str, str]) -> None:
    print(aligned(facts))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], title: str = "") -> None:
    """Print a table whose first column names the row. Cells are text, and are never cut."""
    from rich.cells import cell_len

    lines = [header, *rows]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    print(f"\n{title}" if title else "")
    for line in lines:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        rest = (gap + cell for gap, cell in zip(gaps[1:], line[1:], strict=True))
        print("  ".join([line[0] + gaps[0], *rest]).rstrip())


@contextmanager
def progress_bars() -> Iterator[None]:
    """Show the progress of long work, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import Progress

    bars = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)

    @contextmanager
    def show(description: str, total: float | None) -> Iterator[progress.Advance]:
        task = bars.add_task(description, total=total)
        bars.start()
        try:
            yield lambda steps: bars.advance(task, steps)
        finally:
            bars.remove_task(task)
            if not bars.tasks:
                bars.stop()

    token = progress.reporter.set(show)
    try:
        yield
    finally:
        progress.reporter.reset(token)
