"""Work on the blocks of a large array, on every core. numpy lets threads run side by side."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from typing import TypeVar

from codonmesh.model import progress

T = TypeVar("T")
R = TypeVar("R")
# Fewer blocks than this are done before threads would pay.
_LEAST_BLOCKS = 32


def cores() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def runs(count: int, step: int) -> list[slice]:
    """`count` items in runs of `step`, or of one if that is 0."""
    step = max(1, step)
    return [slice(first, min(first + step, count)) for first in range(0, count, step)]


def results(work: Callable[[T], R], blocks: Sequence[T], description: str = "") -> Iterator[R]:
    """What `work` gives for each block, in order. With a `description`, its progress is shown."""
    shown = progress.task(description, len(blocks)) if description else nullcontext(bool)
    pool = ThreadPoolExecutor(cores()) if len(blocks) >= _LEAST_BLOCKS else None
    try:
        with shown as advance:
            for result in pool.map(work, blocks) if pool else map(work, blocks):
                yield result
                advance(1)
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)


def for_each(work: Callable[[T], None], blocks: Sequence[T], description: str = "") -> None:
    """As `results`, for work that writes its own into an array."""
    list(results(work, blocks, description))
