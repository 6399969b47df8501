"""Hammerstrom's Tables I, II and III and his cube law, computed again."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from codonmesh.flow.papers import hammerstrom_printed as printed
from codonmesh.model import metal, progress
from codonmesh.model.capacity import cn_capacity, simulate_cn
from codonmesh.model.memory import RECALL_CYCLES
from codonmesh.model.memory.programming.methods import program_level
from codonmesh.model.network import Network
from codonmesh.model.recall import Recall, measure_recall
from codonmesh.model.shape import Shape
from codonmesh.model.theory.compression import capacity_bound
from codonmesh.model.theory.quadrature import tabulated_capacity, tabulated_error

RADII = (1, 2, 4, 8, 16, 32, 64)
_LARGEST_SIMULATED_FAN_IN = 256


@dataclass(frozen=True)
class CapacityRow:
    """A row of Table I. `vectors` is by the paper's arithmetic, `bound` by the clean form, and
    `simulated` by HC with 4-bit tables, for the smaller fan-in only."""

    fan_in: int
    redundancy: int
    order: int
    codons: int
    vectors: int
    area: float
    bound: int
    simulated: int | None
    printed_vectors: int
    printed_area: str
    printed_area_per_vector: str

    @property
    def matches(self) -> bool:
        ours = self.vectors, f"{self.area:.3e}", f"{self.area / self.vectors:.3e}"
        return ours == (self.printed_vectors, self.printed_area, self.printed_area_per_vector)


@dataclass(frozen=True)
class ErrorRow:
    """A row of Table II: one CN's output noise."""

    codons: int
    noise: float
    order: int
    vectors: int
    analytic: float
    simulated: float
    printed_analytic: float | None
    printed_simulated: float | None

    @property
    def matches(self) -> bool:
        return round(self.analytic, 6) == self.printed_analytic


@dataclass(frozen=True)
class RingRow:
    """A row of Table III: a recurrent network's output noise, and how it settles under `hc`.

    `hc` is the paper's way, with real tables and a global threshold. The other two give each CN its
    own threshold and 4-bit tables, on the same taps.
    """

    activation: float
    order: int
    radius: int
    hc: float
    settling: float
    limit_cycles: float
    hc_thresholds: float
    logistic: float
    printed: float


@dataclass(frozen=True)
class WireRow:
    """Theorem 5 at one radius. `exponent` is the power of fan-in that metal area has there."""

    radius: int
    fan_in: int
    bound: float
    counted: int
    metal_mm2: float
    exponent: float


@dataclass(frozen=True)
class Reproduction:
    table1: list[CapacityRow]
    table2: list[ErrorRow]
    table3: list[RingRow]
    cube_law: list[WireRow]

    @property
    def summary(self) -> dict[str, float]:
        """Rows that match to every digit, and mean absolute differences from the simulated rows."""
        known = [row for row in self.table2 if row.printed_simulated is not None]
        misses = [abs(row.simulated - (row.printed_simulated or 0)) for row in known]
        return {
            "table1_matches": sum(row.matches for row in self.table1),
            "table1_rows": len(self.table1),
            "table2_matches": sum(row.matches for row in known),
            "table2_rows": len(known),
            "table2_difference": float(np.mean(misses)),
            "table3_difference": float(np.mean([abs(row.hc - row.printed) for row in self.table3])),
            "metal_exponent": self.cube_law[-1].exponent,
        }


def reproduce(seed: int = 0, trials: int = 6) -> Reproduction:
    """Run every experiment. The numbers of random CNs and networks grow with `trials`."""
    return Reproduction(
        table1(seed, trials), table2(seed, trials), table3(seed, trials), cube_law()
    )


def table1(seed: int, trials: int) -> list[CapacityRow]:
    rows = []
    for fan_in, redundancy, order in progress.track(list(printed.TABLE_1), "Table I"):
        shape = Shape(fan_in=fan_in, order=order, redundancy=redundancy, seed=seed)
        simulated = None
        if fan_in <= _LARGEST_SIMULATED_FAN_IN:
            simulated = cn_capacity(shape, printed.NOISE, trials=2 * trials).simulated
        rows.append(
            CapacityRow(
                fan_in,
                redundancy,
                order,
                shape.codons,
                tabulated_capacity(shape.codons, order, printed.NOISE),
                float(metal.simplified_area(fan_in, shape.codons, order)),
                int(capacity_bound(shape.codons, order, printed.NOISE)),
                simulated,
                *printed.TABLE_1[fan_in, redundancy, order],
            )
        )
    return rows


def table2(seed: int, trials: int) -> list[ErrorRow]:
    rows = []
    for settings in progress.track(list(printed.TABLE_2), "Table II"):
        codons, noise, order, vectors = settings
        analytic = tabulated_error(vectors, codons, order, noise)
        errors = simulate_cn(
            vectors,
            codons * order,
            codons,
            order,
            noise,
            trials=100 * trials,
            probes=128,
            seed=seed,
        )
        rows.append(ErrorRow(*settings, analytic, float(errors.mean()), *printed.TABLE_2[settings]))
    return rows


def table3(seed: int, trials: int) -> list[RingRow]:
    rows = []
    for settings in progress.track(list(printed.TABLE_3), "Table III"):
        seeds = range(seed * 8 * trials, (seed + 1) * 8 * trials)
        paper = [ring_recall(*settings, "hc", None, each, compete=True) for each in seeds]
        own = [ring_recall(*settings, "hc", 4, each) for each in seeds]
        best = [ring_recall(*settings, "logistic", 4, each) for each in seeds[:trials]]
        rows.append(
            RingRow(
                *settings[:3],
                hc=float(np.mean([run.output_noise for run in paper])),
                settling=float(np.mean([run.settling for run in paper])),
                limit_cycles=float(np.mean([run.limit_cycles for run in paper])),
                hc_thresholds=float(np.mean([run.output_noise for run in own])),
                logistic=float(np.mean([run.output_noise for run in best])),
                printed=printed.TABLE_3[settings],
            )
        )
    return rows


def ring_recall(
    activation: float,
    order: int,
    radius: int,
    select: float,
    method: str,
    bits: int | None,
    seed: int,
    compete: bool = False,
) -> Recall:
    """Build and probe one of Table III's networks, with a global threshold if the CNs `compete`.

    CNs sit on a ring. Each takes the fraction `select` of all the codons that its field allows.
    """
    cns, rng = printed.TABLE_3_CNS, np.random.default_rng(seed)
    patterns = (rng.random((printed.TABLE_3_VECTORS, cns)) < activation).view(np.uint8)
    fields = (np.arange(cns)[:, None] + np.arange(-radius, radius + 1)[:cns]) % cns
    possible = np.array(list(combinations(range(fields.shape[1]), order)))
    codons = round(select * len(possible))
    taps = np.array([field[rng.permutation(possible)[:codons]] for field in fields])
    level = program_level(
        method,
        fields,
        taps,
        patterns,
        patterns,
        noise=printed.NOISE,
        bits=bits,
        rng=rng,
        winners=round(cns * activation) if compete else 0,
    )
    network = Network(cns, [replace(level, taps=level.taps + cns, preload=True)], RECALL_CYCLES)
    probes = 128 if method == "hc" else 1024
    return measure_recall(network, patterns, noise=printed.NOISE, probes=probes, seed=seed)


def cube_law() -> list[WireRow]:
    rows = []
    for radius in RADII:
        fan_in, nudge = (2 * radius + 1) ** 2, 1.001
        area, larger = metal.direct_metal_area([fan_in, fan_in * nudge])
        bound, counted = float(metal.wire_bound(radius)), int(metal.straight_wires(radius))
        exponent = float(np.log(larger / area) / np.log(nudge))
        rows.append(WireRow(radius, fan_in, bound, counted, float(area) * 1e-6, exponent))
    return rows
