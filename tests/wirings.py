"""Networks for the tests of placement, layout and traffic."""

from dataclasses import astuple

import numpy as np

from codonmesh.floorplan.design import fit_placed
from codonmesh.floorplan.mesh.chip import Chip
from codonmesh.floorplan.mesh.organisation import Organisation
from codonmesh.floorplan.placement import place
from codonmesh.model.fields import deal_taps, grid_positions, nearest_fields
from codonmesh.model.network import Level, Network


def random_level(rng, taps, cns=None, **settings):
    taps = np.asarray(taps)
    shape = (cns or len(taps), taps.shape[1], 1 << taps.shape[2])
    return Level(taps, rng.integers(-4, 4, shape), **settings)


def random_network(seed, most_cns=90):
    """Up to three levels with any mix of shared taps, pools, preloading and feedback."""
    rng = np.random.default_rng(seed)
    inputs = int(rng.integers(1, most_cns))
    sizes = [int(rng.choice([inputs, rng.integers(1, most_cns)])) for _ in range(1 + seed % 3)]
    levels = []
    for number, cns in enumerate(sizes):
        divisors = [size for size in range(1, cns + 1) if cns % size == 0]
        sharing, pool = rng.choice([1, rng.choice(divisors)]), rng.choice(divisors)
        reach = inputs + sum(sizes[: number if rng.random() < 0.4 else None])
        taps = rng.integers(reach, size=(cns // sharing, rng.integers(1, 4), rng.integers(1, 4)))
        winners = rng.choice([0, rng.integers(1, pool + 1)])
        preload = cns == inputs and rng.random() < 0.7
        levels.append(random_level(rng, taps, cns, winners=winners, pool=pool, preload=preload))
    return Network(inputs, levels, int(rng.choice([1, 3, 6])))


def grid_fields(columns, rows, fan_in):
    positions = grid_positions(columns * rows, columns)
    return nearest_fields(positions, positions, fan_in)


def recurrent(fields, **settings):
    """One preloaded level whose CN i taps the CNs `fields[i]`."""
    rng = np.random.default_rng(0)
    taps = len(fields) + deal_taps(fields, -(-fields.shape[1] // 2), 2, rng)
    return Network(len(fields), [random_level(rng, taps, preload=True, **settings)], 4)


def shuffled(fields):
    """The same graph, with its CNs numbered at random."""
    order = np.random.default_rng(1).permutation(len(fields))
    return np.argsort(order)[fields[order]]


def chip_for_all(cases):
    """A chip with plain lanes and one buffer that holds each of these (network, options)."""
    chips = []
    for network, options in cases:
        plain = Organisation(options.lanes or 1)
        placement = place(network, options.mesh, plain, options.dead)
        chips.append(astuple(fit_placed(network, placement, options, organisation=plain).chip))
    return Chip(*map(max, zip(*chips, strict=True)))
