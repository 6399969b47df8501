"""A few CNs that stand for all those of a `Shape`, programmed as its network would be.

The logic of a direct design depends on what is in its tables. With few patterns, many CNs have
the same bit in all of them and need no tables. With many, a CN's tap on itself outweighs the rest,
whose entries then round to 0.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from codonmesh.model.fields import deal_taps
from codonmesh.model.memory import shape_patterns
from codonmesh.model.memory.programming.least_squares import least_squares_level
from codonmesh.model.network import Level
from codonmesh.model.quantise import quantise_level
from codonmesh.model.shape import Shape

# Up to this many bits, a shape's own patterns are looked at.
_COUNTED_BITS = 1 << 14
_NOISE = 0.1


class SampleSize(NamedTuple):
    """The most that a sample has of each. Its `work` is its entries times its patterns."""

    entries: int
    fan_in: int
    patterns: int
    work: int


FINE = SampleSize(entries=1 << 16, fan_in=256, patterns=1024, work=1 << 23)
ROUGH = SampleSize(entries=1 << 13, fan_in=32, patterns=128, work=1 << 20)


@lru_cache(256)
def varying_fraction(cns: int, patterns: int, seed: int) -> float:
    """The fraction of a shape's CNs whose bit is not the same in all patterns."""
    if cns * patterns > _COUNTED_BITS:
        return 1 - 0.5 ** min(patterns - 1, 64)
    held = shape_patterns(Shape(cns, 1, 1, patterns=patterns, seed=seed))
    return float(np.ptp(held, axis=0).mean())


def sample_level(shape: Shape, size: SampleSize) -> Level:
    """CNs with the shape's kind of codon, but perhaps fewer of them. The last two are fixed."""
    order, fraction = shape.order, varying_fraction(shape.cns, shape.patterns, shape.seed)
    most_codons = -(-size.fan_in * shape.redundancy // order), max(2, size.entries >> order + 3)
    codons = min(shape.codons, *most_codons)
    fan_in = max(order, min(shape.fan_in, -(-codons * order // shape.redundancy)))
    # Gates are shared among CNs whose fields overlap: more of them where a field covers the grid.
    overlap = 0.7 if 8 * shape.fan_in > shape.cns else 0.5
    overlap = 1 if 2 * shape.fan_in > shape.cns else overlap
    sharing = max(1, round(shape.share * fraction))
    return _programmed(
        Shape(max(2, fan_in), fan_in, order, bits=shape.bits, patterns=shape.patterns),
        size,
        codons=codons,
        varying=max(1, round(fan_in * fraction)),
        neighbours=max(sharing, round(overlap * fan_in * fraction)),
        sharing=sharing,
        rarity=1 << 2 * round(math.log(min(shape.codons / codons, 64), 4)),
    )


@lru_cache(256)
def _programmed(
    shape: Shape,
    size: SampleSize,
    *,
    codons: int,
    varying: int,
    neighbours: int,
    sharing: int,
    rarity: int,
) -> Level:
    """Each run of `neighbours` CNs has a field of its own, of which `varying` bits vary.

    Within it, each run of `sharing` CNs has the same taps.
    The real CNs have `rarity` times the `codons`, so only one in so many of these taps itself.
    """
    rng, order, fan_in = np.random.default_rng(0), shape.order, shape.fan_in
    count = min(shape.patterns, size.patterns, max(8, size.work >> order + 2))
    cns = max(4, (min(size.entries, size.work // count) >> order) // codons)
    field = np.minimum(np.arange(cns + 2), cns - 1) // neighbours
    fields = field[:, None] * fan_in + np.arange(fan_in)
    # After the fields' bits come those of the CNs that do not tap themselves.
    own = fields.max() + 1 + np.arange(cns + 2)
    held = rng.integers(2, size=(count, own[-1] + 1), dtype=np.uint8)
    held[0, np.ptp(held, axis=0) == 0] ^= 1
    fixed = np.append(fields[:, varying:], own[-2:])
    held[:, fixed] = fixed % 2
    tapping = np.arange(round(cns / rarity)) * rarity
    own[tapping] = fields[tapping, tapping % varying]
    first = np.maximum(np.arange(cns + 2) // sharing * sharing, field * neighbours)
    taps = deal_taps(fields, codons, order, rng)[first]
    with threadpool_limits(1):
        level = least_squares_level(taps, held, held[:, own], noise=_NOISE)
    tables = level.tables
    if shape.patterns > count:
        # Beside a CN's weight on itself, the others are chance, and shrink as 1/√patterns.
        signs = (np.arange(1 << order) >> np.arange(order)[::-1, None] & 1) * 2 - 1
        itself = (tables @ signs.T / (1 << order) * (taps == own[:, None, None])) @ signs
        tables = itself + (tables - itself) * math.sqrt(count / shape.patterns)
    # The real network takes a coarse step on either side of the best one, so the best is nearest.
    real = Level(taps, tables, level.bias, winners=1)
    return quantise_level(real, shape.bits, held, _NOISE, fineness=4)
