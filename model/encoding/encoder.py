"""Turning columns into input bits: thermometer codes for numbers, one bit for each category."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np

from codonmesh.model.data.pictures import pixel_columns, sample_rows, two_tone_threshold
from codonmesh.model.data.scale import measure_scale
from codonmesh.model.dataset import Dataset
from codonmesh.model.encoding.grid import GRAINS, QUANTILES, measure_grain, measure_quantiles
from codonmesh.model.errors import InputError
from codonmesh.model.support import limits
from codonmesh.model.support.words import counted

ENCODED_BITS = limits.Limit("rows × input bits", 1 << 32)
_QUANTILES = 15
MOST_CATEGORIES = 255
_LONGEST_CATEGORY = 255
_BLOCK_VALUES = 1 << 18
_OF_EACH_BIT = ("source", "rule", "threshold", "category")


class BitRule(IntEnum):
    """What makes an input bit 1."""

    ABOVE = 0
    EQUALS = 1
    MISSING = 2


@dataclass(frozen=True, eq=False)
class Encoder:
    """Input bit i applies `rule[i]` to column `source[i]`, with `threshold[i]` or `category[i]`.

    Per column: its name in `columns` (none if the data had no names), whether it is `text`, and
    the `fill` that stands in for a missing number. `image` is the shape of a row that is a
    picture. `scale` is what `measure_scale` found in the training rows, flattened, and
    `known_source` and `known_category` list their categories, with or without a bit.
    Each column also has its `grain` and its `quantiles`, of which pictures have just one set.
    At the numbers of bits in `reaching`, training found it best that scales reach every threshold.
    """

    source: np.ndarray
    rule: np.ndarray
    threshold: np.ndarray
    category: np.ndarray
    columns: np.ndarray
    text: np.ndarray
    fill: np.ndarray
    image: np.ndarray
    scale: np.ndarray = field(default_factory=lambda: np.empty(0))
    known_source: np.ndarray = field(default_factory=lambda: np.empty(0, np.int32))
    known_category: np.ndarray = field(default_factory=lambda: np.empty(0, str))
    grain: np.ndarray = field(default_factory=lambda: np.empty(0))
    quantiles: np.ndarray = field(default_factory=lambda: np.empty(0))
    reaching: np.ndarray = field(default_factory=lambda: np.empty(0, np.int8))

    @property
    def inputs(self) -> int:
        return len(self.source)

    @property
    def width(self) -> int:
        """The number of columns."""
        return len(self.fill)

    def fault(self, inputs: int) -> str | None:
        """A field that does not suit the others or the `inputs`, and what is wrong with it."""
        width = self.width
        if self.image.size and pixel_columns(self.image.tolist()).size != width:
            return f"image is {self.image}, not {width:,} columns"
        lengths = dict.fromkeys(_OF_EACH_BIT, inputs)
        lengths |= {"text": width, "known_category": len(self.known_source)}
        sets = 1 if self.image.size else width
        optional = {
            "columns": width,
            "grain": width,
            "scale": 3 * sets,
            "quantiles": QUANTILES * sets,
        }
        lengths |= {name: length for name, length in optional.items() if getattr(self, name).size}
        for name, length in lengths.items():
            if (found := len(getattr(self, name))) != length:
                return f"{name} has {found:,} entries, not {length:,}"
        for name, array, bound in (
            ("source", self.source, width),
            ("rule", self.rule, len(BitRule)),
        ):
            if (outside := array[(array < 0) | (array >= bound)]).size:
                return f"{name} holds {outside[0]}, outside 0 to {bound - 1}"
        if (odd := self.grain[~np.isin(self.grain, GRAINS)]).size:
            return f"grain holds {odd[0]}, which is not 0, 1, 0.1 and so on"
        return None

    def only(self, bits: np.ndarray) -> "Encoder":
        """The encoder that gives just these of the input bits."""
        return replace(self, **{name: getattr(self, name)[bits] for name in _OF_EACH_BIT})

    def with_thresholds(
        self, columns: np.ndarray, cuts: np.ndarray
    ) -> tuple["Encoder", np.ndarray]:
        """This encoder with `cuts` in place of all the thresholds of their `columns`.

        The second result is the new bit for each old bit that stays, and then for each cut.
        """
        added = (columns, np.full(len(cuts), BitRule.ABOVE), cuts, np.full(len(cuts), ""))
        both = {
            name: np.concatenate([old := getattr(self, name), new.astype(old.dtype)])
            for name, new in zip(_OF_EACH_BIT, added, strict=True)
        }
        order = np.lexsort((both["threshold"], both["rule"], both["source"]))
        replaced = np.flatnonzero(np.isin(self.source, columns) & (self.rule == BitRule.ABOVE))
        order = order[~np.isin(order, replaced)]
        places = np.full(len(both["rule"]), -1)
        places[order] = np.arange(len(order))
        return replace(self, **both).only(order), places

    def encode(self, dataset: Dataset) -> np.ndarray:
        """The bits (rows, inputs) of data whose columns are in the encoder's order."""
        ENCODED_BITS.check(len(dataset) * self.inputs)
        bits, first = np.empty((len(dataset), self.inputs), np.uint8), 0
        for block in self.blocks(dataset):
            bits[first : first + len(block)] = block
            first += len(block)
        return bits

    def blocks(self, dataset: Dataset) -> Iterator[np.ndarray]:
        """The same bits, for some multiple of eight rows at a time."""
        encode, step = self.of_rows(dataset), 8 * max(1, _BLOCK_VALUES // 8 // self.inputs)
        for first in range(0, len(dataset), step):
            yield encode(dataset.values[first : first + step])

    def check_columns(self, dataset: Dataset) -> None:
        if dataset.width != self.width:
            raise InputError(
                f"the network reads {counted(self.width, 'column')}, not {dataset.width:,}"
            )
        if set(self.source[self.rule == BitRule.EQUALS].tolist()) - set(dataset.categories):
            raise InputError(
                "the network reads text columns, which only a table or a frame can hold"
            )

    def of_rows(self, dataset: Dataset) -> Callable[[np.ndarray], np.ndarray]:
        """A function from any rows of `dataset.values` to their bits."""
        self.check_columns(dataset)
        equals, flags = (
            np.flatnonzero(self.rule == rule) for rule in (BitRule.EQUALS, BitRule.MISSING)
        )
        codes = _codes(dataset, self.source[equals], self.category[equals])

        def encode(values: np.ndarray) -> np.ndarray:
            gaps = np.isnan(values)
            known = np.where(gaps, self.fill, values) if gaps.any() else values
            bits = known.take(self.source, axis=1) > self.threshold
            bits[:, equals] = values[:, self.source[equals]] == codes
            bits[:, flags] = gaps[:, self.source[flags]]
            return bits.view(np.uint8)

        return encode

    def ready_bits(self, rows: np.ndarray) -> np.ndarray | None:
        """The input bits, if `rows` are bits already: the inputs, or a picture's ink and paper."""
        width, one_each = rows.shape[1], len(np.unique(self.source)) == self.inputs
        if width == self.width and self.image.size and one_each:
            chosen: np.ndarray | slice = self.source
        elif width == self.inputs:
            chosen = slice(None)
        else:
            return None
        return rows[:, chosen].astype(np.uint8) if ((rows == 0) | (rows == 1)).all() else None

    def words(self, column: int) -> list[str]:
        """The categories that a text column had in training."""
        with_bits = self.category[(self.source == column) & (self.rule == BitRule.EQUALS)]
        return np.union1d(with_bits, self.known_category[self.known_source == column]).tolist()

    def unseen(self, dataset: Dataset) -> int:
        """How many cells, of the columns that have bits, hold a category that is new."""
        count = 0
        for column in np.unique(self.source[self.rule == BitRule.EQUALS]).tolist():
            known = set(self.words(column))
            new = [
                code for code, word in enumerate(dataset.categories[column]) if word not in known
            ]
            count += int(np.isin(dataset.values[:, column], new).sum())
        return count

    def positions(self) -> np.ndarray | None:
        """The row and column of each bit's pixel, (inputs, 2), if the rows are pictures."""
        if not self.image.size:
            return None
        grid = pixel_columns(self.image.tolist())
        row, column, _ = np.unravel_index(np.argsort(grid.ravel())[self.source], grid.shape)
        return np.column_stack([row, column]).astype(np.float64)


def _codes(dataset: Dataset, columns: np.ndarray, words: np.ndarray) -> list[int]:
    """The index that `dataset` uses for each of these words in its column, or -1."""
    index = {
        column: {word: code for code, word in enumerate(dataset.categories[column])}
        for column in set(columns.tolist())
    }
    pairs = zip(columns.tolist(), words.tolist(), strict=True)
    return [index[column].get(word, -1) for column, word in pairs]


def fit_encoder(dataset: Dataset, thresholds: int | None = None) -> Encoder:
    """Fit codes to these rows, with at most `thresholds` bits, at even quantiles, for a number."""
    width = dataset.width
    fill, text = np.zeros(width), np.isin(np.arange(width), list(dataset.categories))
    tests: list[tuple[int, BitRule, float, str]] = []
    of_pixels = _picture_thresholds(dataset, thresholds) if dataset.image else {}
    for column in range(width):
        if dataset.image:
            tests += [(column, BitRule.ABOVE, cut, "") for cut in of_pixels[column]]
            continue
        values = dataset.values[:, column].astype(np.float64)
        known = values[~np.isnan(values)]
        if text[column]:
            names = _common_categories(known.astype(np.int64), dataset.categories[column])
            tests += [(column, BitRule.EQUALS, 0.0, name) for name in names]
        elif len(known):
            finite = known[np.isfinite(known)]
            fill[column] = np.median(finite) if len(finite) else 0
            cuts = _column_thresholds(known, thresholds or _QUANTILES)
            tests += [(column, BitRule.ABOVE, cut, "") for cut in cuts]
        if 0 < len(known) < len(values):
            tests.append((column, BitRule.MISSING, 0.0, ""))
        limits.INPUTS.check(max(1, len(tests)), "the encoded columns")
    if not tests:
        raise InputError("no column has values to learn from")
    source, rule, threshold, category = (np.array(each) for each in zip(*tests, strict=True))
    equals = rule == BitRule.EQUALS
    return Encoder(
        source.astype(np.int32),
        rule.astype(np.int8),
        threshold.astype(np.float64),
        category,
        np.array(dataset.columns, str),
        text,
        fill,
        np.array(dataset.image, np.int64),
        measure_scale(dataset).ravel(),
        source[equals].astype(np.int32),
        category[equals],
        *_grains_and_quantiles(dataset),
    )


def _grains_and_quantiles(dataset: Dataset) -> tuple[np.ndarray, np.ndarray]:
    sample = sample_rows(dataset.values)
    if dataset.image:
        grain = measure_grain(np.unique(sample))
        return np.full(dataset.width, grain), measure_quantiles(sample.ravel())
    grains = np.array([measure_grain(column) for column in sample.T])
    return grains, np.concatenate([measure_quantiles(column) for column in sample.T])


def _common_categories(codes: np.ndarray, names: Sequence[str]) -> list[str]:
    """A category seen once tells nothing about other rows, and a very long one is prose."""
    counts = np.bincount(codes, minlength=len(names))
    common = np.argsort(-counts, kind="stable")[:MOST_CATEGORIES].tolist()
    return sorted(names[n] for n in common if counts[n] > 1 and len(names[n]) <= _LONGEST_CATEGORY)


def thresholds_between(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """For each pair of values, a threshold that `high` is above and `low` is not."""
    largest = np.finfo(np.float64).max
    finite_low, finite_high = low.clip(-largest, largest), high.clip(-largest, largest)
    # People read these, so 2.265 is better than 2.2649999999999997.
    middle = np.array([float(f"{value:.14g}") for value in finite_low / 2 + finite_high / 2])
    return np.where((low <= middle) & (middle < high), middle, finite_low)


def _column_thresholds(values: np.ndarray, most: int) -> np.ndarray:
    """Cuts at even quantiles, each half way between two values that occur."""
    distinct, counts = np.unique(values, return_counts=True)
    if np.isin(distinct, (0, 1)).all():
        return np.array([0.5])
    if len(distinct) == 1:
        return distinct[np.isfinite(distinct)]
    gaps = np.arange(len(distinct) - 1)
    if len(gaps) > most:
        # One value that fills much of the column must not swallow the cuts that others need.
        below = np.cumsum(np.minimum(counts, len(values) / (most + 1)))
        gaps = np.searchsorted(below, below[-1] * np.arange(1, most + 1) / (most + 1))
        gaps = np.unique(gaps.clip(max=len(distinct) - 2))
    return thresholds_between(distinct[gaps], distinct[gaps + 1])


def _picture_thresholds(dataset: Dataset, count: int | None) -> dict[int, np.ndarray]:
    """Each column's thresholds, which are the same for all the pixels of a channel."""
    cuts: dict[int, np.ndarray] = {}
    sample, grid = sample_rows(dataset.values), pixel_columns(dataset.image)
    for channel in grid.reshape(-1, grid.shape[2]).T:
        shared = _pixel_thresholds(sample[:, channel], count)
        limits.INPUTS.check(dataset.width * len(shared), "the encoded image")
        cuts |= dict.fromkeys(channel.tolist(), shared)
    return cuts


def _pixel_thresholds(pixels: np.ndarray, count: int | None) -> np.ndarray:
    """One threshold for ink on paper, and up to seven for shades."""
    if count in (None, 1) and (cut := two_tone_threshold(pixels)) is not None:
        return np.array([cut])
    values = pixels.ravel().astype(np.float64)
    count = count or int(np.clip(np.log2(len(np.unique(values))) - 0.5, 2, 7))
    return _column_thresholds(values, count)
