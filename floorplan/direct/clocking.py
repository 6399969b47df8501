"""Where a pipeline's registers stand.

Logic is laid out in *steps*, such as a table or a layer of counters. A value's *time* counts the
steps behind it. By default every step ends in a register. With fewer, some share a clock.
"""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise


@dataclass(frozen=True)
class Clocking:
    """Whether the values at each time are `registered`.

    A `streaming` pipeline takes a vector every clock, so its values need delay lines. In any other,
    the inputs hold still until the result is out. A *stage* is the registers of one time. It loads
    only when a vector reaches it: by an enable, or by a clock of its own if it is `gated`.
    """

    registered: tuple[bool, ...]
    streaming: bool = False
    gated: bool = False

    def part(self, start: int, steps: int) -> "Clocking":
        """The clocking of this many `steps` from time `start`, which becomes their time 0."""
        return replace(self, registered=(False, *self.registered[start + 1 : start + steps + 1]))

    @cached_property
    def _clocks_until(self) -> list[int]:
        return list(accumulate(map(int, self.registered)))

    def clocks(self, since: int, until: int) -> int:
        """The registers between the values of two times."""
        return self._clocks_until[until] - self._clocks_until[since]

    def stages_until(self, time: int) -> int:
        """The stages up to a time and at it. Inputs that hold still are no stage."""
        return self.clocks(0, time) + (self.registered[0] and self.streaming)

    @property
    def stages(self) -> int:
        return self.stages_until(len(self.registered) - 1) if self.registered else 0

    def register_bits(self, held: Sequence[int]) -> int:
        """The flip-flops of steps from time 0 that hand on this many bits each."""
        return sum(bits for bits, kept in zip(held, self.registered[1:], strict=False) if kept)


def balanced_registers(depths: Sequence[float], count: int) -> tuple[bool, ...]:
    """Which steps end in one of `count` registers, if the deepest stage is to be shallow.

    The last step always does. Where there is a choice, registers come late, as logic narrows.
    """
    if count >= len(depths):
        return (True,) * len(depths)
    low, high = max(depths), sum(depths)
    while high - low > 0.01:
        middle = (low + high) / 2
        low, high = (low, middle) if len(_stage_starts(depths, middle)) <= count else (middle, high)
    behind = [0.0, *accumulate(depths)]
    edges = [*_stage_starts(depths, high + 1e-6), len(depths)]
    # Any registers that are left go to halve the deepest stages.
    stages = [(behind[start] - behind[end], start, end) for start, end in pairwise(edges)]
    heapq.heapify(stages)
    while len(edges) <= count:
        _, start, end = heapq.heappop(stages)
        if end - start > 1:
            half = (behind[start] + behind[end]) / 2
            edges.append(cut := min(range(end - 1, start, -1), key=lambda n: abs(behind[n] - half)))
            for first, last in ((start, cut), (cut, end)):
                heapq.heappush(stages, (behind[first] - behind[last], first, last))
    ends = set(edges)
    return tuple(step + 1 in ends for step in range(len(depths)))


def _stage_starts(depths: Sequence[float], deepest: float) -> list[int]:
    starts, depth = [0], 0.0
    for step, own in enumerate(depths):
        if (depth := depth + own) > deepest:
            starts.append(step)
            depth = own
    return starts
