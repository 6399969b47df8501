"""Wells's five findings, tried on seeded random graphs under both scale-free rules."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from codonmesh.flow.building import check_seed
from codonmesh.model import progress
from codonmesh.model.aoa.adapt import Adapted, adapt
from codonmesh.model.aoa.graph import Graph, make_graph
from codonmesh.model.aoa.indices import analyse
from codonmesh.model.aoa.rules import Rule
from codonmesh.model.aoa.structure import inhibitory_graph, is_assembly, roles
from codonmesh.model.support.limits import Limit

RULES = ("paper", "relative")
GRAPHS = Limit("the number of graphs", 10_000)
_STEPS = 3000
_STILL = 1e-6
# A claim holds if it is true of this fraction of the graphs, and fails if it is false of as many.
_HOLDS = 0.9

# Each claim's finding and wording. `_observe` says whether a run bears it out.
CLAIMS = {
    "converges": (1, "converges"),
    "within_100": (1, "within 100 steps"),
    "limit_cycle": (1, "B ends in a limit cycle"),
    "lambda_rises": (2, "λ ends higher"),
    "virtual_falls": (2, "the virtual index ends lower"),
    "lambda_steady": (2, "λ falls in at most two steps"),
    "virtual_steady": (2, "the virtual index rises in at most two"),
    "keeps_donors": (2, "no neuron loses all its donors"),
    "core_shrinks": (3, "the strongly connected core shrinks"),
    "rise_and_fall": (4, "some arcs rise and then fall"),
    "c_first": (5, "C settles before B"),
}


@dataclass(frozen=True)
class Claim:
    """One claim of a finding, and for each rule the fraction of graphs that bore it out."""

    key: str
    finding: int
    wording: str
    fractions: dict[str, float]

    @property
    def verdicts(self) -> dict[str, str]:
        return {
            rule: "holds" if fraction >= _HOLDS else "partly" if 1 - fraction < _HOLDS else "fails"
            for rule, fraction in self.fractions.items()
        }

    def summary(self) -> dict[str, object]:
        named = {"key": self.key, "finding": self.finding, "wording": self.wording}
        return {**named, "shares": self.fractions, "verdicts": self.verdicts}


@dataclass(frozen=True)
class Findings:
    graphs: int
    seed: int
    claims: list[Claim]

    def verdict(self, finding: int, rule: str) -> str:
        """A finding holds or fails if all its claims do, and otherwise holds partly."""
        verdicts = {claim.verdicts[rule] for claim in self.claims if claim.finding == finding}
        return verdicts.pop() if len(verdicts) == 1 else "partly"

    def summary(self) -> dict[str, Any]:
        numbers = sorted({claim.finding for claim in self.claims})
        return {
            "graphs": self.graphs,
            "seed": self.seed,
            "findings": [
                {
                    "finding": number,
                    "verdicts": {rule: self.verdict(number, rule) for rule in RULES},
                }
                for number in numbers
            ],
            "claims": [claim.summary() for claim in self.claims],
        }


def reproduce(graphs: int = 100, seed: int = 0) -> Findings:
    """Adapt `graphs` random graphs in the zones B|C, and count what happens."""
    GRAPHS.check(graphs)
    check_seed(seed)
    rng = np.random.default_rng(seed)
    seen: dict[str, list[dict[str, bool]]] = {rule: [] for rule in RULES}
    for _ in progress.track(range(graphs), "Adapting random graphs"):
        graph = random_graph(rng)
        for rule in RULES:
            seen[rule].append(_observe(adapt(graph, Rule(rule), steps=_STEPS, record=True)))
    claims = [
        Claim(key, *claim, {rule: sum(run[key] for run in seen[rule]) / graphs for rule in RULES})
        for key, claim in CLAIMS.items()
    ]
    return Findings(graphs, seed, claims)


def random_graph(rng: np.random.Generator, patterns: int = 3) -> Graph:
    """3-6 inputs and 6-12 strongly connected neurons, at density 0.5, with weights of 0.5-1.5."""
    inputs, neurons = rng.integers(3, 7), rng.integers(6, 13)
    while True:
        shape = neurons, inputs + neurons
        B, C = np.hsplit(rng.uniform(0.5, 1.5, shape) * (rng.random(shape) < 0.5), [inputs])
        np.fill_diagonal(C, 0)
        graph = make_graph(B, C, rng.uniform(0.5, 1.5, (patterns, inputs)))
        if B.any(axis=0).all() and is_assembly(graph, np.arange(neurons)):
            return graph


def _observe(run: Adapted) -> dict[str, bool]:
    first, history = run.first, run.history
    assert history.weights is not None
    patterns, in_b = len(first.patterns), first.donors < first.inputs
    ends = [(analyse(first, each), analyse(run.graph, each)) for each in range(patterns)]

    def over_a_round(values: np.ndarray) -> np.ndarray:
        return values[patterns:] - values[:-patterns]

    moving = np.abs(over_a_round(history.weights)) > _STILL
    c_settles, b_settles = (
        np.flatnonzero(moving[:, arcs].any(axis=1)).max(initial=-1) for arcs in (~in_b, in_b)
    )
    last_round = history.weights[-patterns:, in_b]
    return {
        "converges": run.converged,
        "within_100": run.converged and max(c_settles, b_settles) < 100,
        "limit_cycle": run.converged and bool(np.ptp(last_round, axis=0).max() > 100 * _STILL),
        "lambda_rises": all(old.concentration < new.concentration for old, new in ends),
        "virtual_falls": all(old.of_virtual > new.of_virtual for old, new in ends),
        "lambda_steady": bool((over_a_round(history.concentration) < -_STILL).sum() <= 2),
        "virtual_steady": bool((over_a_round(history.virtual) > _STILL).sum() <= 2),
        "keeps_donors": bool(np.diff(run.graph.weights.indptr).all()),
        "core_shrinks": len(roles(run.graph).core) < len(roles(first).core),
        "rise_and_fall": len(inhibitory_graph(run).rho) > 0,
        "c_first": bool(c_settles < b_settles),
    }
