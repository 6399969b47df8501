"""What dedicated wires cost (Hammerstrom's section 3.4): Theorem 5, the cube law, a CN's area.

CNs sit on an unbounded square grid, and each taps the square of (2D + 1)² CNs around it. D is the
`radius`. Functions broadcast over arrays; the closed forms take the same time at any size.
"""

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model.errors import InputError
from codonmesh.model.support.limits import Limit
from codonmesh.model.theory.ranges import within

PITCH_1988_UM = 2.0
LAYERS_1988 = 3
# The paper gives no value for eq 37's K. This one reproduces the areas of its Table I.
CODON_COST = 30.0
COUNTED_RADIUS = Limit("the radius of a field whose wires are counted", 2048, least=0)


def field_radius(fan_in: ArrayLike) -> np.ndarray:
    """D for a fan-in of (2D + 1)² (eq 42). It is fractional between the odd squares."""
    return (np.sqrt(within(fan_in, "the fan-in", 1)) - 1) / 2


def wire_bound(radius: ArrayLike) -> np.ndarray:
    """Theorem 5 (eq 38): a bound on W, the wires through the square between four CNs.

    The sum is in closed form, which also carries it smoothly across fractional radii.
    """
    radius = within(radius, "the radius", 0)
    quadrant = (radius + 1) ** 2
    wedges = quadrant * (8 * radius - 4 - 4 * _harmonic(radius))
    triangles = np.sqrt(2) * (radius * (4 * radius**2 - 1) / 3 - 1)
    return 4 * (quadrant - radius) + (wedges - triangles) * (radius > 1)


def straight_wires(radius: ArrayLike) -> np.ndarray:
    """The true W: how many straight wires cross the inside of one square, for a whole radius."""
    radii = np.asarray(radius)
    if radii.dtype.kind not in "iu":
        raise InputError(f"wires are counted for whole radii, not {radii.dtype}")
    for end in (radii.min(), radii.max()):
        COUNTED_RADIUS.check(int(end))
    rows, columns = np.ogrid[: radii.max() + 1, : radii.max() + 1]
    # A wire along a grid line has a gcd equal to its length, and so crosses no square.
    crossed = rows + columns - np.gcd(rows, columns)
    return 4 * crossed.cumsum(axis=0).cumsum(axis=1)[radii, radii]


def manhattan_wires(radius: ArrayLike) -> np.ndarray:
    """The wires on each edge of the grid when they run along rows and columns."""
    radius = within(radius, "the radius", 0)
    return radius * (radius + 1) * (2 * radius + 1)


def metal_area(
    wires: ArrayLike, pitch: ArrayLike = PITCH_1988_UM, layers: ArrayLike = LAYERS_1988
) -> np.ndarray:
    """Eq 41: the area of a square that `wires` pass through, in the pitch's unit squared."""
    side = within(wires, "the number of wires", 0) / 2 * within(pitch, "the pitch", 0)
    return (side / within(layers, "the number of layers", 1)) ** 2


def direct_metal_area(
    fan_in: ArrayLike, pitch: ArrayLike = PITCH_1988_UM, layers: ArrayLike = LAYERS_1988
) -> np.ndarray:
    """A_MI, the metal per CN when each connection has its own wire: eq 41 on Theorem 5."""
    return metal_area(wire_bound(field_radius(fan_in)), pitch, layers)


def cn_area(codons: ArrayLike, order: ArrayLike, cost: ArrayLike = CODON_COST) -> np.ndarray:
    """A_CN (eq 37): K·c·f_c·2^f_c, in the unit of `cost`, which is K."""
    order = within(order, "the order", 1)
    return within(codons, "the number of codons", 0) * order * 2**order * np.asarray(cost)


def simplified_area(fan_in: ArrayLike, codons: ArrayLike, order: ArrayLike) -> np.ndarray:
    """Table I's A, in units of (m_w/m_l)²: its "simplified version of equation 38", plus A_CN."""
    fan_in = within(fan_in, "the fan-in", 1)
    return (fan_in * (np.sqrt(fan_in) / 4 + 3)) ** 2 + cn_area(codons, order)


def _harmonic(count: np.ndarray) -> np.ndarray:
    """1 + 1/2 + … + 1/count. scipy's digamma would do, but takes too long to import."""
    shift = 32
    far = count + shift
    series = np.log(far) + np.euler_gamma + 1 / (2 * far) - 1 / (12 * far**2) + 1 / (120 * far**4)
    return series - sum(1 / (count + step) for step in range(1, shift + 1))
