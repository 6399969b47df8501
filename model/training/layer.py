"""A level while it learns: real entries within ±1, their gradients, and Adam's moments.

For G groups of S CNs that share c codons, `tables` is (G, c, 2^order, S). The entries that a batch
addresses form a sparse matrix, so lookups are one product and the gradient is its transpose's.
"""

import numpy as np
from scipy import sparse

from codonmesh.model.evaluate import addresses
from codonmesh.model.network import Level

_MOMENTUM, _MEMORY = 0.9, 0.999
_CACHED_VALUES = 1 << 16


def cached_slices(count: int, each: int) -> list[slice]:
    """Runs of `count` things of `each` values, short enough to stay in a core's cache."""
    step = max(1, _CACHED_VALUES // each)
    return [slice(first, first + step) for first in range(0, count, step)]


class Parameter:
    """An array that Adam moves."""

    def __init__(self, value: np.ndarray) -> None:
        self.value = value.astype(np.float32)
        self.mean, self.square = np.zeros_like(self.value), np.zeros_like(self.value)
        self.steps = 0

    def descend(self, gradient: np.ndarray, rate: float) -> None:
        """Take one step. `gradient` is used up as scratch space."""
        self.steps += 1
        # The moments are kept as plain decaying sums, and scaled in `step`, to save passes.
        self.mean *= _MOMENTUM
        self.mean += gradient
        self.square *= _MEMORY
        self.square += np.square(gradient, out=gradient)
        mean_scale = (1 - _MOMENTUM) / (1 - _MOMENTUM**self.steps)
        root_scale = ((1 - _MEMORY) / (1 - _MEMORY**self.steps)) ** 0.5
        step = np.sqrt(self.square, out=gradient)
        step += 1e-8 / root_scale
        np.divide(self.mean, step, out=step)
        step *= rate * mean_scale / root_scale
        self.value -= step
        if self.steps % 100 == 0:
            # Entries that are never addressed would decay into subnormals, which are very slow.
            self.mean[np.abs(self.mean) < 1e-20] = 0
            self.square[self.square < 1e-30] = 0

    def keep(self, index: tuple[np.ndarray, ...]) -> None:
        self.value, self.mean, self.square = self.value[index], self.mean[index], self.square[index]


class Layer:
    """Trainable CNs with `taps` (G, c, order) into the bits of the layer before."""

    def __init__(
        self, taps: np.ndarray, sharing: int, bits: int, bound: float, rng: np.random.Generator
    ) -> None:
        groups, codons, order = taps.shape
        self.taps, self.sharing, self.top = taps, sharing, (1 << bits) - 1
        self.tables = Parameter(rng.uniform(-bound, bound, (groups, codons, 1 << order, sharing)))
        self.bias = Parameter(np.zeros((groups * sharing, 1)))
        # Until they are quantised, entries count this many times, within ±1.
        self.steepness = 1.0
        self._matrix: sparse.coo_array | None = None
        self._rows: dict[tuple[int, ...], np.ndarray] = {}

    @property
    def codons(self) -> int:
        return self.taps.shape[1]

    def _steps(self) -> np.ndarray:
        """Each entry rounded to one of 2^bits even steps from -1 to 1, counted from 0."""
        steps = self.tables.value * (self.top / 2)
        steps += self.top / 2
        return np.rint(steps, out=steps)

    def forward(self, state: np.ndarray, weights: np.ndarray | None, quantised: bool) -> np.ndarray:
        """The sums (N, vectors) for `state` (bits, vectors), with each lookup times its weight."""
        groups, codons, entries, sharing = self.tables.value.shape
        vectors = state.shape[1]
        self._entries = self.tables.value
        if quantised:
            self._entries = self._steps()
            self._entries *= 2 / self.top
            self._entries -= 1
        elif self.steepness != 1:
            self._entries = np.clip(self._entries * self.steepness, -1, 1)
        self._first = np.arange(0, groups * codons * entries, entries).reshape(groups, codons, 1)
        self._address, self._matrix = addresses(self.taps, state), None
        self._weights = None if weights is None else weights.reshape(self._address.shape)
        if sharing == 1:
            parts = cached_slices(groups, codons * vectors)
            sums = np.concatenate([self._looked_up(part).sum(axis=1) for part in parts])
        else:
            sums = self._lookups() @ self._entries.reshape(-1, sharing)
            sums = sums.reshape(groups, vectors, sharing).transpose(0, 2, 1).reshape(-1, vectors)
        return sums + self.bias.value * self.codons**0.5

    def _looked_up(self, groups: slice) -> np.ndarray:
        found = self._entries.take(self._first[groups] + self._address[groups], mode="wrap")
        if self._weights is not None:
            found *= self._weights[groups]
        return found

    def _lookups(self) -> sparse.coo_array:
        """The weight of each entry in each group's sums, (G × vectors, G × c × 2^order)."""
        if self._matrix is None:
            groups, codons, vectors = shape = self._address.shape
            if shape not in self._rows:
                if len(self._rows) > 1:
                    self._rows.clear()
                rows = np.arange(groups * vectors, dtype=np.int32).reshape(groups, 1, vectors)
                self._rows[shape] = np.repeat(rows, codons, axis=1).ravel()
            index = (self._first.astype(np.int32) + self._address).ravel()
            weights = np.ones(shape, np.float32) if self._weights is None else self._weights
            self._matrix = sparse.coo_array(
                (weights.ravel(), (self._rows[shape], index)),
                shape=(groups * vectors, self.tables.value[..., 0].size),
            )
        return self._matrix

    def narrow(self, picks: np.ndarray) -> None:
        """Go on as if each group had seen only its `picks` (G, few) of the last `forward`."""

        def picked(lookups: np.ndarray) -> np.ndarray:
            pairs = zip(lookups, picks, strict=True)
            return np.stack([group.take(vectors, axis=1) for group, vectors in pairs])

        self._address, self._matrix = picked(self._address), None
        if self._weights is not None:
            self._weights = picked(self._weights)

    def flip_costs(
        self, gradient: np.ndarray, entries: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """What the loss gains if one tap's bit is flipped, and that flip: +1 from 0, -1 from 1.

        Both are (G, c, order, vectors), for tables `entries` and the loss's slope in the sums.
        """
        groups, _, vectors = self._address.shape
        gradient = gradient.reshape(groups, self.sharing, vectors)
        masks = (1 << np.arange(self.taps.shape[2])[::-1, None]).astype(self._address.dtype)
        address = self._address[:, :, None]
        scale: np.ndarray | None = self._weights
        here, there = self._first[..., None] + address, self._first[..., None] + (address ^ masks)
        if self.sharing == 1:
            worth, scale = entries, gradient if scale is None else scale * gradient
        else:
            worth = entries.reshape(groups, -1, self.sharing) @ gradient
            for index in (here, there):
                index *= vectors
                index += np.arange(vectors)
        costs = worth.take(there, mode="wrap")
        costs -= worth.take(here, mode="wrap")
        if scale is not None:
            costs *= scale[:, :, None]
        flips = ((address & masks) == 0).astype(np.float32)
        flips *= 2
        flips -= 1
        return costs, flips

    def state_gradient(self, gradient: np.ndarray, bits: int) -> np.ndarray:
        """The loss's slope in each of the `bits` that the last `forward` read, (bits, vectors)."""
        taps = self.taps.ravel()
        scatter = sparse.csc_array(
            (np.ones(len(taps), np.float32), taps, np.arange(len(taps) + 1)), (bits, len(taps))
        )
        slopes, flips = self.flip_costs(gradient, self._entries)
        slopes *= flips
        return scatter @ slopes.reshape(len(taps), -1)

    def table_gradient(self, gradient: np.ndarray) -> np.ndarray:
        by_group = gradient.reshape(len(self.taps), self.sharing, -1).transpose(0, 2, 1)
        flat = self._lookups().T @ by_group.reshape(-1, self.sharing)
        return flat.reshape(self.tables.value.shape)

    def learn(self, gradient: np.ndarray, rate: float, decay: float) -> None:
        """Step against `gradient` (N, vectors), the loss's slope in the last `forward`'s sums."""
        slope = self.table_gradient(gradient)
        if decay:
            slope += decay * self.tables.value
        self.tables.descend(slope, rate)
        np.clip(self.tables.value, -1, 1, out=self.tables.value)
        self.bias.descend(gradient.sum(axis=1, keepdims=True), rate / 10)

    def prune(self, codons: int) -> tuple[np.ndarray, np.ndarray]:
        """Keep the `codons` of each group whose entries vary most, weighted by their gradients.

        Gives the index of those in the old `taps`.
        """
        value, weight = self.tables.value, self.tables.square
        level = (value * weight).sum(axis=2) / (weight.sum(axis=2) + 1e-30)
        worth = (weight * np.square(value - level[:, :, None])).sum(axis=(2, 3))
        ranked = np.argsort(-worth, axis=1, kind="stable")
        groups = np.arange(len(ranked))[:, None]
        # What a dropped codon added on average moves into the bias.
        lost = level[groups, ranked[:, codons:]].sum(axis=1).reshape(-1, 1)
        self.bias.value[:] = (self.bias.value * self.codons**0.5 + lost) / codons**0.5
        kept = (groups, np.sort(ranked[:, :codons], axis=1))
        self.taps = self.taps[kept]
        self.tables.keep(kept)
        return kept

    def level(self, first_bit: int, winners: int) -> Level:
        """The integer level that decides as the quantised layer does, tapping from `first_bit`."""
        half = (self.top + 1) // 2
        tables = (self._steps() - half).astype(np.int8 if half <= 128 else np.int16)
        # Integer entry q stands for (2q + 1) / top.
        bias = (self.codons + self.top * self.codons**0.5 * self.bias.value[:, 0].astype(float)) / 2
        whole = np.rint(bias - bias.min()) if winners else np.floor(bias)
        return Level(
            taps=(self.taps + first_bit).astype(np.int32),
            tables=tables.transpose(0, 3, 1, 2).reshape(-1, *tables.shape[1:3]),
            bias=whole.astype(np.int32),
            winners=winners,
        )
