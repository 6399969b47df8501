"""Comparing what came out of the RTL with what the model says should have."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from codonmesh.hdl.common.words import Words
from codonmesh.model.evaluate import Result
from codonmesh.sim.driver import Driver
from codonmesh.sim.mismatch import differing_words
from codonmesh.sim.simulators.interface import Reply

AWAKE_IN_RESET = "s_axis_tready or m_axis_tvalid is not low in reset, so words can be lost"
_ONLY_OVERLAPPED = "the answer is right for the vector alone, but not when vectors overlap"
_BAD_FRAMING = "the results agree, but a status or the framing of the answer does not"


@dataclass(frozen=True, eq=False)
class Comparison:
    """The RTL's `result` for the vectors that it answered, and which of all vectors are `wrong`.

    A vector is wrong if any word of its answer differs or is missing. `symptom` says what went
    wrong first, if anything did, and `loaded` whether the chip got as far as the vectors.
    `clocks` were spent on the vectors, `load_clocks` on everything else.
    """

    result: Result
    wrong: np.ndarray
    symptom: str | None
    loaded: bool
    clocks: int
    load_clocks: int

    def with_fault(self, symptom: str, vector: int = -1) -> "Comparison":
        """With a further fault. One of the run as a whole counts against its last vector."""
        wrong = self.wrong.copy()
        wrong[vector] = True
        return replace(self, wrong=wrong, symptom=symptom)


def compare(driver: Driver, expected: Result, reply: Reply) -> Comparison:
    """Judge the reply to a job that was the driver's `load` and then each of its `passes`."""
    start, spent = len(driver.load_answers), np.diff(reply.clocks, prepend=0)
    judged = [_judge(driver, expected, reply, spent, start)]
    if driver.back_to_back and not judged[0].wrong.any():
        judged.append(_judge(driver.back_to_back, expected, reply, spent, judged[0].span.stop))
    wrong, answered, span, clocks = judged[-1]
    result = driver.result(reply.words[judged[0].span])

    fault = load_fault(driver, reply.words[:start])
    loaded = not fault and len(reply.words) >= start
    if fault:
        wrong[:] = True
    elif wrong[:answered].any() and len(judged) > 1:
        fault = _ONLY_OVERLAPPED
    elif wrong[:answered].any():
        fault = first_difference(int(wrong.argmax()), result, expected) or _BAD_FRAMING
    elif not (fault := reply.fault) and len(reply.words) > span.stop:
        fault = "the RTL sent more words than were asked for"

    comparison = Comparison(result, wrong, fault, loaded, clocks, int(spent.sum()) - clocks)
    return comparison.with_fault(fault) if fault and not wrong.any() else comparison


class _Pass(NamedTuple):
    """The vectors that are `wrong`, how many were `answered` in this `span`, and their `clocks`."""

    wrong: np.ndarray
    answered: int
    span: slice
    clocks: int


def _judge(driver: Driver, expected: Result, reply: Reply, spent: np.ndarray, start: int) -> _Pass:
    vectors, each = len(expected.cycles), len(driver.timed)
    answered = min(vectors, max(0, len(reply.words) - start) // each)
    span = slice(start, start + answered * each)
    wrong = np.ones(vectors, bool)
    differing = differing_words(reply.words[span], driver.answers(expected))
    wrong[:answered] = differing.reshape(answered, each).any(axis=1)
    clocks = int(spent[span].reshape(answered, each)[:, driver.timed].sum())
    return _Pass(wrong, answered, span, clocks)


def traffic_fault(counted: np.ndarray, predicted: np.ndarray) -> str | None:
    """What is wrong with the words on each link, (PNs, sides), if anything is."""
    wrong = counted != predicted
    if not wrong.any():
        return None
    return (
        f"the results agree, but the port `activity` shows {counted[wrong][0]:,} words on a link "
        f"that has {predicted[wrong][0]:,} in the model; {wrong.sum():,} of {wrong.size:,} differ"
    )


def load_fault(driver: Driver, got: Words) -> str | None:
    """What is wrong with the answers that have come to a load image, if anything is."""
    wrong = np.flatnonzero(differing_words(got, driver.load_answers))
    if not len(wrong):
        return None
    status = driver.describe_status(int(got.data[wrong[0], 0]))
    return f"the RTL answered command {wrong[0]} of the load image with {status}"


def _class_of(bits: np.ndarray) -> str:
    if len(bits) == 1:
        return str(bits[0])
    return str(bits.argmax()) if bits.any() else "out of range"


def first_difference(vector: int, got: Result, wanted: Result) -> str | None:
    """What is wrong with the result for a vector, if anything is."""
    if not got.sums.size:
        given, right = (_class_of(result.bits[vector]) for result in (got, wanted))
        return (
            None if given == right else f"the class is {given} in the RTL and {right} in the model"
        )
    for what in ("cycles", "sums", "bits"):
        rtl, model = (np.atleast_1d(getattr(result, what)[vector]) for result in (got, wanted))
        if (rtl != model).any():
            cn = (rtl != model).argmax()
            subject = (
                "the number of network updates"
                if what == "cycles"
                else f"output CN {cn}'s {what[:-1]}"
            )
            return f"{subject} is {rtl[cn]} in the RTL and {model[cn]} in the model"
    return None
