"""How often a level's signals change, as one vector follows another. Energy depends on that."""

from dataclasses import dataclass

import numpy as np

from codonmesh.model.evaluate import Update, addresses
from codonmesh.model.network import Level
from codonmesh.model.shape import Shape

_SAMPLED_CODONS = 512
# A probe has this fraction of its bits flipped, and the first cycle flips them back.
_NOISE = 0.1
# A bit of a table's entry changes this often when the address does, in memories of 8 patterns.
_ENTRY_CHANGES = 0.4


@dataclass(frozen=True)
class Switching:
    """The changes for each vector of one of a level's `taps`, of one bit of its tables' `entries`,
    and of one of its own `bits`. `unlike` is the chance that two tapped bits differ."""

    taps: float
    entries: float
    bits: float
    unlike: float


def typical_switching(shape: Shape) -> Switching:
    """A noisy probe of another pattern comes in, and then becomes that pattern."""
    other = 0.5 * (shape.patterns > 1) or _NOISE
    addresses_changed = sum(1 - (1 - flipped) ** shape.order for flipped in (other, _NOISE))
    return Switching(other + _NOISE, _ENTRY_CHANGES * addresses_changed, other, unlike=0.5)


class SwitchingProbe:
    """Watches a sample of one level's codons through a run of the model."""

    def __init__(self, level: Level) -> None:
        rng, self._level = np.random.default_rng(0), level
        self._cns, self._codons = rng.integers(
            (level.cns, level.codons), size=(_SAMPLED_CODONS, 2)
        ).T
        self._seen: list[tuple[np.ndarray, ...]] = []

    def watch(self, update: Update) -> None:
        taps = self._level.taps[self._cns // self._level.sharing, self._codons]
        self._seen.append((update.vectors, addresses(taps, update.state), update.bits[self._cns]))

    def switching(self, follows: np.ndarray) -> Switching:
        """`follows` marks the vectors that really come right after the one before them."""
        vectors, read, bits = map(np.hstack, zip(*self._seen, strict=True))
        # The model runs all vectors side by side. A chip runs them one after the other.
        in_turn, count = np.argsort(vectors, kind="stable"), int(vectors.max()) + 1
        is_first = np.diff(vectors[in_turn], prepend=-1) > 0
        weights = np.where(is_first, follows[vectors[in_turn]] / follows.sum(), 1 / count)
        tables = self._level.tables[self._cns, self._codons].astype(np.int64)
        tables -= tables.min(axis=1, keepdims=True)
        varying = np.bitwise_count(np.bitwise_or.reduce(tables, axis=1)).sum()

        def changes(values: np.ndarray) -> float:
            values = values[:, in_turn]
            before = np.roll(values, 1, axis=1)
            before[:, 0] *= count > 1
            return float(np.bitwise_count(values ^ before).sum(axis=0) @ weights)

        taps = _SAMPLED_CODONS * self._level.order
        ones = float(np.bitwise_count(read).sum() / taps / len(vectors))
        return Switching(
            taps=changes(read) / taps,
            entries=changes(np.take_along_axis(tables, read.astype(int), axis=1)) / max(1, varying),
            bits=changes(bits) / _SAMPLED_CODONS,
            unlike=2 * ones * (1 - ones),
        )
