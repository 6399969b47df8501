"""Adaptation of the connection matrix (eq 20-22) under a suite of patterns, one per step."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import sparse

from codonmesh.model import progress
from codonmesh.model.aoa.graph import HEAVIEST, Graph
from codonmesh.model.aoa.indices import Indices, analyse, entropy_index
from codonmesh.model.aoa.rules import Contest, Rule, Stepper
from codonmesh.model.aoa.zones import FIXED, Zones, zone_numbers
from codonmesh.model.errors import InputError
from codonmesh.model.support.limits import Limit

DEFAULT_STEPS = 1000
STEPS = Limit("the number of steps", 1_000_000, least=0)
KEEP = Limit("the number of arcs to keep in a zone", 1 << 22)
RECORDED = Limit("the number of recorded weights (steps × arcs)", 1 << 26, least=0)
# The indices that steer a step need not have every digit.
STEP_TOLERANCE = 1e-8
_REMEMBERED_PATTERNS = 16

Solver = Callable[[Graph, int, Indices | None], Indices]


@dataclass(frozen=True, eq=False)
class History:
    """Row s is the graph after s steps, under pattern s mod L.

    With `record`, `alpha` is the entropy index and `weights` has a column for each first arc.
    """

    concentration: np.ndarray
    virtual: np.ndarray
    arcs: np.ndarray
    alpha: np.ndarray | None
    weights: np.ndarray | None


@dataclass(frozen=True, eq=False)
class Adapted:
    """The `first` graph and the adapted `graph`. `converged` is false if the steps ran out.

    `zones`, `peak` and `last` hold a value for each arc of the first graph. `swing` is the
    largest single move in the last round: after convergence, the size of a limit cycle.
    """

    first: Graph
    graph: Graph
    steps: int
    converged: bool
    swing: float
    history: History
    zones: np.ndarray
    peak: np.ndarray
    last: np.ndarray


def adapt(
    graph: Graph,
    rule: Rule | None = None,
    zones: Zones = None,
    *,
    steps: int = DEFAULT_STEPS,
    keep: int = 1,
    record: bool = False,
    solver: Solver | None = None,
) -> Adapted:
    """Adapt until a whole round of patterns moves no arc by a millionth of the mean weight.

    A zone stops competing once it is down to `keep` arcs; left alone, it would end with one.
    `solver` takes the place of `analyse`.
    """
    STEPS.check(steps)
    KEEP.check(keep)
    RECORDED.check(record * steps * graph.arcs)
    solver = solver or partial(analyse, tolerance=STEP_TOLERANCE)
    patterns = len(graph.patterns)
    numbers = zone_numbers(graph, zones)
    arcs = _Arcs(graph, numbers, keep)
    indices = solver(graph, 0, None)
    stepper = Stepper(rule or Rule(), graph, indices)
    rows, weights = [], []
    recent: deque[Indices] = deque(maxlen=min(patterns, _REMEMBERED_PATTERNS))
    step, converged, swing, round_start = 0, False, 0.0, graph.weights.data
    with progress.task("Adapting", steps) as advance:
        while True:
            alpha = entropy_index(arcs.graph, indices) if record else np.nan
            rows.append((indices.concentration, indices.of_virtual, arcs.graph.arcs, alpha))
            if record:
                weights.append(arcs.by_first_arc())
            if converged or step == steps:
                break
            if step % patterns == 0:
                swing, round_start = 0.0, arcs.graph.weights.data.copy()
            move = arcs.step(stepper, indices)
            if move is None:
                break
            swing, step = max(swing, move), step + 1
            if step % patterns == 0 and len(round_start) == arcs.graph.arcs:
                drift = np.abs(arcs.graph.weights.data - round_start).max()
                converged = bool(drift <= stepper.stillness)
            # The best guess is the answer to the same pattern, a round ago.
            recent.append(indices)
            guess = recent[-patterns] if len(recent) >= patterns else indices
            try:
                indices = solver(arcs.graph, step % patterns, guess)
            except InputError as error:
                raise InputError(f"after step {step} of the adaptation, {error}") from None
            advance(1)
    lambdas, virtual, counts, alphas = np.array(rows).T
    recorded = (alphas, np.array(weights)) if record else (None, None)
    history = History(lambdas, virtual, counts.astype(np.int64), *recorded)
    last = arcs.by_first_arc()
    return Adapted(graph, arcs.graph, step, converged, swing, history, numbers, arcs.peak, last)


class _Arcs:
    """The live arcs. Dead ones are dropped and settled zones skipped, so steps get cheaper."""

    def __init__(self, graph: Graph, zones: np.ndarray, keep: int) -> None:
        self.graph = replace(graph, weights=graph.weights.copy())
        self.peak = graph.weights.data.copy()
        self._origins, self._zones, self._keep = np.arange(graph.arcs), zones, keep
        self._line_up()

    def _line_up(self) -> None:
        # Shifted so that FIXED is bin 0.
        shifted = self._zones - FIXED
        sizes = np.bincount(shifted, minlength=1)
        open_zones = sizes > self._keep
        open_zones[0] = False
        arcs = np.flatnonzero(open_zones.take(shifted))
        self._contest = Contest(
            graph=self.graph,
            arcs=arcs,
            zones=(np.cumsum(open_zones) - 1).take(shifted.take(arcs)),
            sizes=sizes[open_zones],
        )
        self._contenders = self._origins.take(arcs)

    def by_first_arc(self) -> np.ndarray:
        weights = np.zeros(len(self.peak))
        weights[self._origins] = self.graph.weights.data
        return weights

    def step(self, stepper: Stepper, indices: Indices) -> float | None:
        """Apply eq 21b and give the largest move, or None if the weights would overflow."""
        contest, weights = self._contest, self.graph.weights
        before = weights.data.take(contest.arcs)
        with np.errstate(over="ignore", invalid="ignore"):
            after = before + stepper.moves(contest, before, indices)
        if not after.max(initial=0) <= HEAVIEST:
            return None
        dying = np.flatnonzero(after <= 0)
        after[dying] = 0
        spared = self._spared(dying, before[dying] * indices.r[contest.donors[dying]])
        after[spared] = before[spared]
        weights.data[contest.arcs] = after
        self.peak[self._contenders] = np.maximum(self.peak.take(self._contenders), after)
        if len(dying) > len(spared):
            self._drop_dead(weights)
        return float(np.abs(after - before).max(initial=0))

    def _spared(self, dying: np.ndarray, flows: np.ndarray) -> np.ndarray:
        """The strongest of the `dying` arcs, as many as each zone needs to have `keep` left."""
        zones, sizes = self._contest.zones[dying], self._contest.sizes
        wanted = (self._keep - sizes + np.bincount(zones, minlength=len(sizes)))[zones]
        short = np.flatnonzero(wanted > 0)
        order = short[np.lexsort((-flows[short], zones[short]))]
        ranks = np.arange(len(order)) - np.searchsorted(zones[order], zones[order])
        return dying[order[ranks < wanted[order]]]

    def _drop_dead(self, weights: sparse.csr_array) -> None:
        live = np.flatnonzero(weights.data > 0)
        self._origins, self._zones = self._origins.take(live), self._zones.take(live)
        weights.eliminate_zeros()
        self._line_up()
