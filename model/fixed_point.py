"""Columns as whole numbers of a few bits: the one statement that the RTL, C and `eval` all follow.

A number x has the code floor((x - offset) / step), in doubles, held to 0 ... 2^bits - 1.
A category's code is its index among the column's words, or their number if it is none of them.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from codonmesh.model.dataset import Dataset
from codonmesh.model.encoder import ENCODED_BITS, BitRule, Encoder, read_encoder
from codonmesh.model.errors import InputError
from codonmesh.model.formats import Features
from codonmesh.model.grid import QUANTILES, Grid, choose_grid, code_of
from codonmesh.model.limits import FEATURE_BITS
from codonmesh.model.network import Network
from codonmesh.model.words import listed

_BLOCK_VALUES = 1 << 18
_TOO_COARSE = 0.1


@dataclass(frozen=True, eq=False, repr=False)
class FixedPoint:
    """An `encoder` that reads codes of so many `bits`. Each column has a `step` and an `offset`.

    Input bit i follows its rule in the encoder. ABOVE: its column's code is at least `level[i]`.
    EQUALS: the code is `level[i]`. MISSING: the column's gap flag is set.
    A cell with no value has its column's `gap_code`. A flag that is set overrules the code.

    The input *word* holds each column's code, the first lowest, and then the flags.
    `misplaced` is each column's, as in `Grid`.
    """

    encoder: Encoder
    bits: int
    step: np.ndarray
    offset: np.ndarray
    level: np.ndarray
    misplaced: np.ndarray

    def __repr__(self) -> str:
        return f"<FixedPoint: {self.encoder.width:,} columns in a word of {self.word_bits:,} bits>"

    @cached_property
    def words(self) -> dict[int, list[str]]:
        """The categories of each text column, in the order of their codes."""
        return {at: self.encoder.words(at) for at in np.flatnonzero(self.encoder.text).tolist()}

    @cached_property
    def widths(self) -> np.ndarray:
        """The bits of each column's code. Only many categories need more than `bits`."""
        widths = np.full(self.encoder.width, self.bits)
        for column, words in self.words.items():
            widths[column] = max(self.bits, len(words).bit_length())
        return widths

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
    def gap_code(self) -> np.ndarray:
        """Each column's code for a gap: that of its stand-in, or of no category."""
        codes = code_of(self.encoder.fill, self.step, self.offset, self.bits)
        for column, words in self.words.items():
            codes[column] = len(words)
        return codes

    @cached_property
    def bits_of_gaps(self) -> np.ndarray:
        """What each input bit is while its column has a gap, (inputs,)."""
        gaps = np.ones((1, self.encoder.width), bool)
        return self._test(self.gap_code[None], gaps)[0]

    @cached_property
    def copies(self) -> np.ndarray:
        """For each input bit, the first that makes the same test. Rounding merges thresholds."""
        tests = np.column_stack([self.encoder.source, self.encoder.rule, self.level])
        _, first, which = np.unique(tests, axis=0, return_index=True, return_inverse=True)
        return first[which.ravel()]

    @property
    def caution(self) -> str | None:
        """A sentence on the columns that so few bits cannot resolve, if there are any."""
        if not len(coarse := np.flatnonzero(self.misplaced > _TOO_COARSE).tolist()):
            return None
        names = self.encoder.columns.tolist() or range(1, self.encoder.width + 1)
        columns = "the pixels" if self.encoder.image.size else "column "
        columns += listed([str(names[at]) for at in coarse]) * (not self.encoder.image.size)
        return (
            f"{self.bits} bits are too few for {columns}: a threshold moves past "
            f"{self.misplaced.max():.0%} of the training rows. Check the accuracy with "
            f"`eval --features {self.bits}`; give more bits, or train on logarithms"
        )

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
            values = np.where(gaps, self.encoder.fill, values)
            codes = code_of(values, self.step, self.offset, self.bits)
            for column, ours in recoded.items():
                theirs = np.where(gaps[:, column], -1, values[:, column])
                codes[:, column] = ours[theirs.clip(-1, len(ours) - 1).astype(np.intp)]
            result[rows] = self.pack(codes, gaps)
        return result

    def pack(self, codes: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        """The words for `codes` and `gaps`, (rows, columns) each."""
        words = np.empty((len(codes), self.word_bits), np.uint8)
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
            bits[rows] = self._test(np.where(gaps, self.gap_code, codes), gaps)
        return bits

    def _test(self, codes: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        source, rule = self.encoder.source, self.encoder.rule
        read = codes[:, source]
        compared = np.where(rule == BitRule.ABOVE, read >= self.level, read == self.level)
        return np.where(rule == BitRule.MISSING, gaps[:, source], compared)

    def _blocks(self, rows: int) -> list[slice]:
        step = max(1, _BLOCK_VALUES // max(self.encoder.width, self.encoder.inputs))
        return [slice(first, first + step) for first in range(0, rows, step)]


def fixed_point(network: Network, features: Features) -> FixedPoint:
    """A network's encoder for codes of so many `bits`. All pixels of a picture share one grid."""
    bits, encoder = FEATURE_BITS.whole(features, "`features`"), read_encoder(network)
    if encoder is None:
        raise InputError("`features` needs a network with an encoder, as `train` makes from data")
    step, offset = np.ones(encoder.width), np.zeros(encoder.width)
    level, misplaced = np.zeros(encoder.inputs, np.int64), np.zeros(encoder.width)
    fill = encoder.fill.copy()
    quantiles = encoder.quantiles.reshape(-1, QUANTILES)
    compared = np.flatnonzero(encoder.rule == BitRule.ABOVE)
    compared = compared[np.argsort(encoder.source[compared], kind="stable")]
    runs = np.split(compared, 1 + np.flatnonzero(np.diff(encoder.source[compared])))
    for some in filter(len, [compared] if encoder.image.size else runs):
        column = encoder.source[some[0]]
        grain = float(encoder.grain[column]) if encoder.grain.size else None
        seen = quantiles[0 if encoder.image.size else column] if len(quantiles) else None
        grid = choose_grid(encoder.threshold[some], bits, grain, seen)
        columns = slice(None) if encoder.image.size else column
        step[columns], offset[columns], level[some], misplaced[columns] = grid
        if not encoder.image.size:
            fill[column] = _stand_in(fill[column], encoder.threshold[some], grid, bits)
    equals = np.flatnonzero(encoder.rule == BitRule.EQUALS)
    for column in np.unique(encoder.source[equals]).tolist():
        some = equals[encoder.source[equals] == column]
        level[some] = np.searchsorted(encoder.words(column), encoder.category[some])
    return FixedPoint(replace(encoder, fill=fill), bits, step, offset, level, misplaced)


def _stand_in(fill: float, thresholds: np.ndarray, grid: Grid, bits: int) -> float:
    """A number near `fill` whose code is above just the thresholds that `fill` is above."""
    code = int(code_of(np.array(fill), np.array(grid.step), np.array(grid.offset), bits))
    least = grid.levels[fill > thresholds].max(initial=0)
    most = grid.levels[fill <= thresholds].min(initial=1 << bits) - 1
    if least <= code <= most or least > most:
        return fill
    return float(grid.offset + (np.clip(code, least, most) + 0.5) * grid.step)
