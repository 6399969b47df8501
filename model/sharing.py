"""How many CNs may share one set of taps. A level is made of whole groups of them."""

import math
from collections.abc import Sequence

from codonmesh.model.errors import InputError
from codonmesh.model.support.words import counted

# The most that share unless the user asks.
USUAL_SHARE = 16
# A mesh's lookup serves at most this many CNs, so no larger group is suggested.
_MOST_SUGGESTED = 32


def check_share(share: int, levels: Sequence[int]) -> None:
    """Refuse a `share` that does not divide the CNs of each of these levels."""
    if share < 1:
        raise InputError(f"`share` must be at least 1, not {share}")
    if uneven := [cns for cns in levels if cns % share]:
        divisors = ", ".join(map(str, _divisors(levels, _MOST_SUGGESTED)))
        raise InputError(
            f"`share` is {share:,}, which does not divide {counted(uneven[0], 'CN')}; "
            f"it could be {divisors}"
        )


def largest_share(levels: Sequence[int], most: int) -> int:
    """The largest group, of at most `most` CNs, that divides the CNs of each of these levels."""
    return _divisors(levels, max(1, most))[-1]


def whole_groups(cns: int, share: int) -> int:
    """`cns`, rounded up to a multiple of `share`."""
    return -(-cns // share) * share


def _divisors(levels: Sequence[int], most: int) -> list[int]:
    common = math.gcd(*levels)
    return [share for share in range(1, most + 1) if common % share == 0]
