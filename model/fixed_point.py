"""Columns as whole numbers of a few bits: the one statement that the RTL, C and `eval` all follow.

A number x has the code floor((x - offset) / step), in doubles, held to the range of its field.
In a column with a format, that is the reading itself, and a signed one is in two's complement.
A category's code is its index among the column's words, or their number if it is none of them.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from codonmesh.model.data.reading import Reading
from codonmesh.model.dataset import Dataset
from codonmesh.model.encoding.encoder import ENCODED_BITS, BitRule, Encoder
from codonmesh.model.encoding.formats import OTHERS, Features, Format, as_features, by_column
from codonmesh.model.encoding.grid import QUANTILES, Grid, choose_grid, code_of, format_grid
from codonmesh.model.errors import InputError
from codonmesh.model.metadata import metadata_of
from codonmesh.model.network import Network
from codonmesh.model.support.words import listed

_BLOCK_VALUES = 1 << 18


@dataclass(frozen=True, eq=False, repr=False)
class FixedPoint:
    """An `encoder` that reads the codes which `features` asks for.

    Each column has a field of `widths` bits, a `step` and an `offset`, and one of `formats` if it
    takes readings as they are. Here a code counts from the least in its field, so none is negative.

    Input bit i follows its rule in the encoder. ABOVE: its column's code is at least `level[i]`.
    EQUALS: the code is `level[i]`. MISSING: the column's gap flag is set.
    A cell with no value has its column's `gap_code`. A flag that is set overrules the code.

    The input *word* holds each column's field, the first lowest, and then the flags.
    Release 0.2.0 left the scales out of a chip's signature: then `in_signature` is False.
    """

    encoder: Encoder
    features: Features
    formats: tuple[Format | None, ...]
    widths: np.ndarray
    step: np.ndarray
    offset: np.ndarray
    gap_code: np.ndarray
    level: np.ndarray
    in_signature: bool = True

    def __repr__(self) -> str:
        return f"<FixedPoint: {self.encoder.width:,} columns in a word of {self.word_bits:,} bits>"

    @cached_property
    def words(self) -> dict[int, list[str]]:
        """The categories of each text column, in the order of their codes."""
        return {at: self.encoder.words(at) for at in np.flatnonzero(self.encoder.text).tolist()}

    @cached_property
    def least(self) -> np.ndarray:
        """What each column's field holds for the code 0."""
        return np.array([each.least if each else 0 for each in self.formats], np.int64)

    @property
    def most(self) -> np.ndarray:
        return self.least + (1 << self.widths) - 1

    @property
    def fingerprint(self) -> bytes:
        """What tells these scales from others, in a chip's signature."""
        scales = np.concatenate([self.least, self.step, self.offset, self.level])
        return scales.astype("<f8").tobytes() * self.in_signature

    @cached_property
    def starts(self) -> np.ndarray:
        """Where each column's code begins in the word, and last where the flags begin."""
        return np.concatenate([[0], np.cumsum(self.widths)])

    @cached_property
    def flagged(self) -> np.ndarray:
        """The columns that have a gap flag, in the order of their flags."""
        return np.unique(self.encoder.source[self.encoder.rule == BitRule.MISSING])

    @cached_property
    def flag_places(self) -> np.ndarray:
        """Each column's flag in the word, or -1 if it has none."""
        places = np.full(self.encoder.width, -1)
        places[self.flagged] = self.starts[-1] + np.arange(len(self.flagged))
        return places

    @property
    def word_bits(self) -> int:
        return int(self.starts[-1]) + len(self.flagged)

    @cached_property
    def bits_of_gaps(self) -> np.ndarray:
        """What each input bit is while its column has a gap, (inputs,).

        With a format and a flag, that is as in the model even if no reading gives those bits.
        """
        source, rule = self.encoder.source, self.encoder.rule
        is_exact = np.array([bool(each) for each in self.formats]) & (self.flag_places >= 0)
        exact = self.encoder.fill[source] > self.encoder.threshold
        bits = np.where(is_exact[source], exact, self._compare(self.gap_code[None])[0])
        return bits | (rule == BitRule.MISSING)

    @cached_property
    def copies(self) -> np.ndarray:
        """For each input bit, the first that makes the same test. Rounding merges thresholds."""
        tests = [self.encoder.source, self.encoder.rule, self.level, self.bits_of_gaps]
        _, first, which = np.unique(
            np.column_stack(tests), axis=0, return_index=True, return_inverse=True
        )
        return first[which.ravel()]

    def codes(self, values: np.ndarray, columns: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The codes of numbers (..., columns), none of which is NaN."""
        scales = (each[columns] for each in (self.step, self.offset, self.least, self.most))
        return code_of(values, *scales) - self.least[columns]

    def encode(self, dataset: Dataset) -> np.ndarray:
        """The words (rows, word bits) of data whose columns are in the encoder's order."""
        ENCODED_BITS.check(len(dataset) * self.word_bits, "`features`")
        self.encoder.check_columns(dataset)
        recoded = {}
        for column, words in self.words.items():
            index = {word: code for code, word in enumerate(words)}
            found = dataset.categories.get(column, ())
            recoded[column] = np.array([*(index.get(w, len(words)) for w in found), len(words)])
        result = np.empty((len(dataset), self.word_bits), np.uint8)
        for rows in self._blocks(len(dataset)):
            values = dataset.values[rows].astype(np.float64)
            gaps = np.isnan(values)
            codes = np.where(gaps, self.gap_code, self.codes(np.where(gaps, 0, values)))
            for column, ours in recoded.items():
                theirs = np.where(gaps[:, column], -1, values[:, column])
                codes[:, column] = ours[theirs.clip(-1, len(ours) - 1).astype(np.intp)]
            result[rows] = self.pack(codes, gaps)
        return result

    def pack(self, codes: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        """The words for `codes` and `gaps`, (rows, columns) each."""
        words, codes = np.empty((len(codes), self.word_bits), np.uint8), codes + self.least
        for bit in range(int(self.widths.max())):
            columns = np.flatnonzero(self.widths > bit)
            words[:, self.starts[columns] + bit] = codes[:, columns] >> bit & 1
        words[:, self.starts[-1] :] = gaps[:, self.flagged]
        return words

    def input_bits(self, words: np.ndarray) -> np.ndarray:
        """What the network reads, (rows, inputs), when the hardware is given these words."""
        bits = np.empty((len(words), self.encoder.inputs), np.uint8)
        for rows in self._blocks(len(words)):
            block = words[rows]
            codes = np.zeros((len(block), self.encoder.width), np.int64)
            for bit in range(int(self.widths.max())):
                columns = np.flatnonzero(self.widths > bit)
                codes[:, columns] |= block[:, self.starts[columns] + bit].astype(np.int64) << bit
            gaps = np.zeros(codes.shape, bool)
            gaps[:, self.flagged] = block[:, self.starts[-1] :]
            # The sign bit of a field is the inverse of its code's top bit.
            compared = self._compare(codes ^ -self.least)
            bits[rows] = np.where(gaps[:, self.encoder.source], self.bits_of_gaps, compared)
        return bits

    def _compare(self, codes: np.ndarray) -> np.ndarray:
        read, rule = codes[:, self.encoder.source], self.encoder.rule
        compared = np.where(rule == BitRule.ABOVE, read >= self.level, read == self.level)
        return compared & (rule != BitRule.MISSING)

    def _blocks(self, rows: int) -> list[slice]:
        step = max(1, _BLOCK_VALUES // max(self.encoder.width, self.encoder.inputs))
        return [slice(first, first + step) for first in range(0, rows, step)]


def fixed_point(network: Network, features: Features | FixedPoint) -> FixedPoint:
    """A network's encoder for these `features`. All pixels of a picture share one grid."""
    if isinstance(features, FixedPoint):
        return features
    features, encoder = as_features(features), metadata_of(network).encoder
    if encoder is None:
        raise InputError("`features` needs a network with an encoder, as `train` makes from data")
    entries = by_column(features)
    keys = column_keys(features, encoder, metadata_of(network).reading)
    asked = [entries.get(key, 1) for key in keys]
    widths = np.array([each if isinstance(each, int) else each.bits for each in asked])
    formats: list[Format | None] = [None] * encoder.width
    step, offset = np.ones(encoder.width), np.zeros(encoder.width)
    level, gap_code = np.zeros(encoder.inputs, np.int64), np.zeros(encoder.width, np.int64)
    compared = bits_by_column(encoder, BitRule.ABOVE)
    for column in np.flatnonzero(~encoder.text).tolist():
        some = compared[column]
        if not (column and encoder.image.size):
            shared = np.concatenate(compared) if encoder.image.size else some
            grid = _grid(encoder, column, encoder.threshold[shared], asked[column])
            least = grid.format.least if grid.format else 0
            level[shared] = grid.levels - least
        step[column], offset[column], _, formats[column] = grid
        fill, top = encoder.fill[column], (1 << int(widths[column])) - 1
        # A gap's code is above just the thresholds that its stand-in is above, if any code is.
        code = code_of(fill, grid.step, grid.offset, least, least + top) - least
        low = level[some][fill > encoder.threshold[some]].max(initial=0)
        high = level[some][fill <= encoder.threshold[some]].min(initial=top + 1) - 1
        gap_code[column] = np.clip(code, low, high) if low <= high else code
    for column, some in enumerate(bits_by_column(encoder, BitRule.EQUALS)):
        if encoder.text[column]:
            words = encoder.words(column)
            widths[column] = max(widths[column], len(words).bit_length())
            level[some] = np.searchsorted(words, encoder.category[some])
            gap_code[column] = len(words)
    return FixedPoint(encoder, features, tuple(formats), widths, step, offset, gap_code, level)


def bits_by_column(encoder: Encoder, rule: BitRule) -> list[np.ndarray]:
    """For each column, its input bits that have this rule."""
    bits = np.flatnonzero(encoder.rule == rule)
    bits = bits[np.argsort(encoder.source[bits], kind="stable")]
    return np.split(bits, np.searchsorted(encoder.source[bits], np.arange(1, encoder.width)))


def seen_in_training(encoder: Encoder, column: int) -> tuple[float | None, np.ndarray | None]:
    """A column's grain and quantiles, which imports and the networks of 0.1.0 lack."""
    quantiles = encoder.quantiles.reshape(-1, QUANTILES)
    return (
        float(encoder.grain[column]) if encoder.grain.size else None,
        quantiles[0 if encoder.image.size else column] if len(quantiles) else None,
    )


def column_names(encoder: Encoder, reading: Reading) -> list[str]:
    """Each column's name, or its number in the file if they have none."""
    return encoder.columns.tolist() or [str(place + 1) for place in reading.places(encoder.width)]


def column_keys(features: Features, encoder: Encoder, reading: Reading) -> list[str]:
    """The key of `features` that each column follows. Text needs none."""
    entries, keys = by_column(features), [OTHERS] * encoder.width
    numbers = [str(place + 1) for place in reading.places(encoder.width)]
    names = column_names(encoder, reading)
    places = {name: at for spelt in (numbers, names) for at, name in enumerate(spelt)}
    for key in sorted(entries.keys() - {OTHERS}):
        if encoder.image.size:
            raise InputError("all the pixels of a picture share one format; give it as `features`")
        if key not in places:
            raise InputError(f"no column {key!r} can take a format; there are {listed(names)}")
        if keys[places[key]] != OTHERS:
            raise InputError(f"column {names[places[key]]!r} is given two formats")
        keys[places[key]] = key
    bare = [names[at] for at in np.flatnonzero(~encoder.text) if keys[at] not in entries]
    if bare:
        raise InputError(
            f"column {listed(bare)} has no format; `features` gives one for all that are not named"
            f" (in Python, the key {OTHERS!r})"
        )
    return keys


def _grid(encoder: Encoder, column: int, thresholds: np.ndarray, asked: int | Format) -> Grid:
    if isinstance(asked, Format):
        return format_grid(thresholds, asked)
    grain, quantiles = seen_in_training(encoder, column)
    return choose_grid(thresholds, asked, grain, quantiles, asked in encoder.reaching)
