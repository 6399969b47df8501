"""Seeded random networks that exercise every feature of the format, for checking hardware."""

import numpy as np

from codonmesh.model.network import Level, Network


def random_network(rng: np.random.Generator, most_cns: int = 24, most_order: int = 5) -> Network:
    """Up to four levels with any mix of sharing, winners, pools, feedback and preload."""
    inputs = int(rng.integers(1, most_cns + 1))
    preloads = rng.random(rng.integers(1, 5)) < 0.25
    sizes = [inputs if preload else int(rng.integers(1, most_cns + 1)) for preload in preloads]
    feedback = rng.random() < 0.6
    levels = []
    for number, (cns, preload) in enumerate(zip(sizes, preloads, strict=True)):
        reach = inputs + sum(sizes if feedback else sizes[:number])
        levels.append(_random_level(rng, cns, reach, most_order, preload))
    return Network(inputs, levels, cycles=int(rng.choice([1, 2, 3, 6])))


def random_classifier(rng: np.random.Generator, most_cns: int = 24, most_order: int = 5) -> Network:
    """Up to two hidden levels, and then one winner among CNs that mostly share their taps."""
    inputs = reach = int(rng.integers(1, 3 * most_cns))
    levels = []
    for cns in rng.integers(1, most_cns + 1, rng.integers(3)).tolist():
        levels.append(_random_level(rng, cns, reach, most_order, False))
        reach += cns
    classes, order = int(rng.integers(2, max(3, most_cns))), int(rng.integers(1, most_order + 1))
    codons, half = int(rng.choice([1, 4, 13, 40])), 1 << int(rng.choice([0, 0, 1, 3, 20]))
    groups = rng.choice([1, 1, 1, classes, 1 + (classes % 2 == 0)])
    taps = rng.integers(reach, size=(groups, codons, order))
    tables = rng.integers(-half, half, (classes, codons, 1 << order))
    last = Level(taps, tables, rng.integers(-half, half + 1, classes), winners=1)
    return Network(inputs, [*levels, last])


def _random_level(
    rng: np.random.Generator, cns: int, reach: int, most_order: int, preload: bool
) -> Level:
    divisors = [divisor for divisor in range(1, cns + 1) if cns % divisor == 0]
    groups = cns if rng.random() < 0.5 else rng.choice(divisors)
    codons, order = int(rng.choice([1, 2, 3, 5, 9])), int(rng.integers(1, most_order + 1))
    # Narrow entries make ties and sums of exactly 0 common; wide ones test the carries.
    half = 1 << int(rng.choice([0, 0, 1, 2, 3, 7, 20]))
    pool = cns if rng.random() < 0.5 else int(rng.choice(divisors))
    return Level(
        taps=rng.integers(reach, size=(groups, codons, order)),
        tables=rng.integers(-half, half, (cns, codons, 1 << order)),
        bias=rng.integers(-half, half + 1, cns) + codons // 2,
        winners=int(rng.integers(1, pool + 1)) if rng.random() < 0.5 else 0,
        pool=pool,
        preload=preload,
    )
