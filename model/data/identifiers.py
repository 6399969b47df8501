"""Tests on one column: whether it says which row this is, or where it stands, not what it is like.

Each takes a column's finite values in the order of the file. Words are given as their indices.
"""

import re

import numpy as np

FEWEST_ROWS = 10
# A column with fewer values than this is taken for categories or grades.
MANY_VALUES = 10
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_NEARLY_ALL, _MOST = 0.95, 0.9
_EXPECTED_TIES = 8
_SAMPLED_ROWS = 200
# Minutes and days of the month start again and again, and are measurements.
_LONGEST_CYCLE = 60
_PAUSE_TICKS = 100


def is_identifier_name(name: str) -> bool:
    """Whether a name such as `id`, `PassengerId` or `ID_client` says that it is an identifier."""
    words = _WORDS.findall(name)
    return any(word.lower() in ("id", "uuid") for word in words[:1] + words[-1:])


def is_identifier(column: np.ndarray, name: str, is_text: bool) -> bool:
    """Whether nearly every row has a value of its own, which is a word, a count or named an id."""
    values = column[np.isfinite(column)].astype(np.float64)
    distinct = np.unique(values)
    if len(distinct) < max(2, _NEARLY_ALL * len(values)):
        return False
    is_whole = are_whole(distinct)
    if is_whole and is_identifier_name(name):
        return True
    if len(values) < max(FEWEST_ROWS, len(column) / 2):
        return False
    # So many measurements in so narrow a range would hardly ever all differ.
    pairs = len(values) * (len(values) - 1) / 2
    crowded = len(distinct) == len(values) and pairs > _EXPECTED_TIES * (np.ptp(distinct) + 1)
    by_one = (np.abs(np.diff(values)) == 1).mean() > 0.5
    return is_text or (is_whole and bool(crowded or by_one))


def are_whole(values: np.ndarray) -> bool:
    return bool((values == np.round(values)).all())


def is_clock(values: np.ndarray, distinct: np.ndarray) -> bool:
    """Whether the values tick evenly. They may repeat, pause, start again or be shuffled since."""
    if len(distinct) < MANY_VALUES:
        return False
    if len(distinct) == len(values) and _are_even(np.diff(distinct)):
        return True
    if not moves_one_way(values):
        return False
    changes = np.flatnonzero(np.diff(values))
    ticks = np.diff(values)[changes] / np.diff(changes, prepend=-1)
    return _are_even(ticks) and (len(distinct) > _LONGEST_CYCLE or is_sorted(values))


def is_sorted(values: np.ndarray) -> bool:
    """Whether the values are in order through the file, or through parts that were joined."""
    # Rows that are far apart are in order even if neighbours arrived out of turn.
    for some in (values, values[:: -(-len(values) // _SAMPLED_ROWS)]):
        if moves_one_way(some):
            distinct, ranks = np.unique(some, return_inverse=True)
            steps = np.diff(ranks)
            to_next = max((steps == 1).sum(), (steps == -1).sum())
            if min(to_next, len(distinct)) > _MOST * np.count_nonzero(steps):
                return True
    return False


def moves_one_way(values: np.ndarray, fraction: float = _MOST) -> bool:
    """Whether this `fraction` of the changes from row to row are in one direction."""
    up, down = (values[1:] > values[:-1]).sum(), (values[1:] < values[:-1]).sum()
    return bool(max(up, down) > fraction * (up + down))


def is_in_stretches(values: np.ndarray, distinct: np.ndarray) -> bool:
    """Whether each value is met in one stretch of several rows, or hardly more."""
    starts = np.flatnonzero(np.diff(values, prepend=np.nan))
    if not 1 < len(starts) <= min(2 * len(distinct), len(values) / 2):
        return False
    _, ranks, counts = np.unique(values[starts], return_inverse=True, return_counts=True)
    # A slow sensor also stays at a value and comes back to it, but moves on to the next one.
    jumps = len(distinct) >= MANY_VALUES and (np.abs(np.diff(ranks)) > 1).mean() > 0.5
    return bool(jumps or (counts == 1).mean() > 0.5)


def recordings(clock: np.ndarray) -> np.ndarray:
    """A number for each row, which changes where the clock pauses or starts again."""
    steps = np.abs(np.diff(clock))
    tick = np.median(steps[steps > 0])
    return np.concatenate([[0], np.cumsum(steps > min(_PAUSE_TICKS, len(clock) / 20) * tick)])


def _are_even(steps: np.ndarray) -> bool:
    usual = np.median(steps)
    return bool((np.abs(steps - usual) <= abs(usual) / 4).mean() > _MOST)
