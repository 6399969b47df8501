"""Running some commands on a loaded chip, and saying whose answer is the first that is wrong."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from codonmesh.hdl.common.words import Words
from codonmesh.sim.driver.interface import Driver, Exchange
from codonmesh.sim.mismatch import first_wrong_word
from codonmesh.sim.simulators.interface import Reply


class Step(NamedTuple):
    """Some `requests`, the right `answers`, and `what` to call one of those in a message."""

    what: str
    requests: Words
    answers: Words


@dataclass(frozen=True, eq=False)
class StepsRun:
    """The `answers` that came for each step, and the `clocks` of their words since the load."""

    answers: list[Words]
    clocks: np.ndarray
    is_whole: bool
    fault: str | None
    reply: Reply


def run_steps(exchange: Exchange, driver: Driver, steps: Sequence[Step]) -> StepsRun:
    """Load the driver's network, and send the requests of all the steps."""
    steps = [Step("an answer to the load image", driver.load[:0], driver.load_answers), *steps]
    wanted = Words.join([step.answers for step in steps])
    ends = np.cumsum([len(step.answers) for step in steps]).tolist()
    requests, loaded = Words.join([step.requests for step in steps]), ends[0]
    reply = exchange(requests, len(wanted) - loaded, driver.design.network.cycles)
    fault = None
    if (word := first_wrong_word(reply, wanted)) is not None:
        number = min(int(np.searchsorted(ends, word, "right")), len(steps) - 1)
        symptom = _symptom(reply, wanted, word, [0, *ends][number])
        fault = f"{steps[number].what} is wrong: {symptom}"
    return StepsRun(
        [reply.words[first:stop] for first, stop in pairwise(ends)],
        reply.clocks[loaded:] - reply.clocks[:loaded].max(initial=0),
        len(reply.words) >= len(wanted),
        fault,
        reply,
    )


def _symptom(reply: Reply, wanted: Words, word: int, first: int) -> str:
    if word >= len(wanted):
        return reply.fault or "more words follow it"
    if word >= len(reply.words):
        return reply.fault or "it does not come"
    got, right = (int(words.data[word, 0]) for words in (reply.words, wanted))
    how = f"is {got:#010x}, not {right:#010x}" if got != right else "has the wrong TLAST"
    return f"its word {word - first:,} {how}"
