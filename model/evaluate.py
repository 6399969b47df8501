"""The one evaluator, for integer and real-valued tables alike. It defines the right answer.

Inside, a state is (bits, vectors): the batch is the fast axis, so gathering taps copies rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model import progress
from codonmesh.model.errors import InputError
from codonmesh.model.files import PathLike
from codonmesh.model.network import Level, Network
from codonmesh.model.support.arrays import write_npz
from codonmesh.model.support.threads import for_each, runs
from codonmesh.model.support.words import counted

RESULT_KIND = "result"
_BATCH_VECTORS = 4096
_BATCH_BITS = 1 << 23
_BLOCK_LOOKUPS = 1 << 19
_COPIED_ENTRIES = 1 << 24
_Rows = tuple[np.ndarray, type]


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The last level's `bits` and `sums`, (vectors, N), and the `cycles` run, (vectors,)."""

    bits: np.ndarray
    sums: np.ndarray
    cycles: np.ndarray

    def __repr__(self) -> str:
        vectors, outputs = counted(len(self.bits), "vector"), counted(self.bits.shape[1], "output")
        return f"<Result: bits, sums and cycles of {vectors}, each with {outputs}>"

    def save(self, path: PathLike) -> None:
        write_npz(path, vars(self), RESULT_KIND)


@dataclass(frozen=True, eq=False)
class Update:
    """One update of one level, for the `vectors` (indices) that have not yet settled.

    `state` is what the level read, (state bits, vectors), and is valid until the next update.
    `sums` and `bits` are what it made of that, (N, vectors). Cycles count from 1.
    """

    cycle: int
    level: int
    vectors: np.ndarray
    state: np.ndarray
    sums: np.ndarray
    bits: np.ndarray


def as_bits(vectors: ArrayLike, width: int | None = None, name: str = "inputs") -> np.ndarray:
    """Check an array of 0 and 1 of shape (vectors, width), and give it as bytes."""
    try:
        array = np.asarray(vectors)
    except ValueError:
        raise InputError(f"{name} must have rows of one length") from None
    if array.ndim != 2 or not array.size or width not in (None, array.shape[1]):
        raise InputError(f"{name} must have shape (vectors, {width or 'bits'}), not {array.shape}")
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold only 0 and 1, not {array.dtype}")
    kind = array.dtype.kind
    doubtful = kind == "f" or (kind == "i" and array.min() < 0) or (kind != "b" and array.max() > 1)
    if doubtful and (others := (array != 0) & (array != 1)).any():
        row, column = np.unravel_index(others.argmax(), others.shape)
        raise InputError(f"{name}[{row}, {column}] is {array[row, column]}, not 0 or 1")
    return array.astype(np.uint8, copy=False)


def addresses(taps: np.ndarray, state: np.ndarray) -> np.ndarray:
    """Each codon's table address (Def 13): taps (..., order) give (..., vectors)."""
    address = state[taps[..., 0]].astype(np.uint8 if taps.shape[-1] <= 8 else np.uint16, copy=False)
    for position in range(1, taps.shape[-1]):
        address += address
        address |= state[taps[..., position]]
    return address


def as_state(bits: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """Checked `bits` (vectors, width) as a state, (width, vectors)."""
    state = np.empty(bits.shape[::-1], np.uint8) if out is None else out
    if bits.strides[0] == 1:
        state[:] = bits.T
        return state
    # numpy transposes a byte at a time, so it is given eight bits to a byte.
    packed = np.ascontiguousarray(np.packbits(bits, axis=1, bitorder="little").T)
    for bit in range(8):
        rows = state[bit::8]
        np.not_equal(packed[: len(rows)] & (1 << bit), 0, out=rows.view(bool))
    return state


def _table_rows(level: Level) -> _Rows:
    """The tables as (G, c, 2^order, row), and the type to add them in.

    A row has the entries of all the CNs that share taps. Large tables are not copied.
    """
    groups, sharing = len(level.taps), level.sharing
    tables = level.tables.reshape(groups, sharing, level.codons, -1).transpose(0, 2, 3, 1)
    total: type = np.int32 if level.is_integer else np.float64
    if sharing == 1 or tables.size > _COPIED_ENTRIES:
        return tables, total
    kind, width = tables.dtype, sharing
    if level.is_integer and sharing <= 16:
        # numpy copies rows of up to 32 bytes fastest if that is a power of two.
        low, high = level.sum_range
        if max(-(low - level.bias).min(), (high - level.bias).max()) < 1 << 15:
            total, kind, width = np.int16, np.dtype(np.int16), 1 << (sharing - 1).bit_length()
    rows = np.zeros((*tables.shape[:3], width), kind)
    rows[..., :sharing] = tables
    return rows, total


def level_sums(level: Level, state: np.ndarray) -> np.ndarray:
    """Each CN's bias plus its codons' entries (eq 3), (N, vectors)."""
    return _sums(level, *_table_rows(level), state)


def _sums(level: Level, rows: np.ndarray, total: type, state: np.ndarray) -> np.ndarray:
    groups, codons, entries, width = rows.shape
    vectors = state.shape[1]
    # Partial sums may wrap, but two's complement lands on the true sum, which is known to fit.
    kind: type = np.int32 if level.is_integer else np.float64
    sums: np.ndarray = np.zeros((groups, vectors, width), total)
    codon_step = min(codons, max(1, _BLOCK_LOOKUPS // (vectors * width)))
    group_step = _BLOCK_LOOKUPS // (max(vectors, entries) * width * codon_step)

    def add_up(some: slice) -> None:
        for block in runs(codons, codon_step):
            address = addresses(level.taps[some, block], state)
            table = rows[some, block].reshape(-1, width)
            first = np.arange(0, len(table), entries).reshape(*address.shape[:2], 1)
            sums[some] += table.take(first + address, axis=0).sum(axis=1, dtype=total)

    for_each(add_up, runs(groups, group_step))
    by_cn: np.ndarray = sums[..., : level.sharing].transpose(0, 2, 1).astype(kind, order="C")
    return by_cn.reshape(level.cns, vectors) + level.bias.astype(kind)[:, None]


def fire(level: Level, sums: np.ndarray) -> np.ndarray:
    """The bits for `sums` (N, vectors): by threshold, or the winners of each pool (Def 12)."""
    if not level.winners:
        return (sums >= 0).view(np.uint8)
    pools = sums.reshape(-1, level.pool, sums.shape[1])
    losers = level.pool - level.winners
    if level.winners == 1:
        cutoff = pools.max(axis=1, keepdims=True)
    else:
        cutoff = np.partition(pools, losers, axis=1)[:, losers, None]
    above, tied = pools > cutoff, pools == cutoff
    vacant = level.winners - above.sum(axis=1, keepdims=True)
    bits = above | (tied & (tied.cumsum(axis=1, dtype=np.int32) <= vacant))
    return bits.reshape(sums.shape).view(np.uint8)


def initial_state(network: Network, inputs: np.ndarray) -> np.ndarray:
    """The state before the first cycle, for checked `inputs` (vectors, inputs)."""
    state = np.zeros((network.state_bits, len(inputs)), np.uint8)
    as_state(inputs, state[: network.inputs])
    for level, start in zip(network.levels, network.starts, strict=False):
        if level.preload:
            state[start : start + level.cns] = state[: network.inputs]
    return state


def updates(network: Network, inputs: ArrayLike) -> Iterator[Update]:
    """Run the network and yield every update, in order, one batch of vectors after another."""
    bits = as_bits(inputs, network.inputs)
    batch = min(_BATCH_VECTORS, max(16, _BATCH_BITS // network.state_bits))
    rows = [_table_rows(level) for level in network.levels]
    for first in progress.track(range(0, len(bits), batch), "Running the model"):
        state = initial_state(network, bits[first : first + batch])
        yield from _settle(network, rows, state, first + np.arange(state.shape[1]))


def _settle(
    network: Network, rows: list[_Rows], state: np.ndarray, vectors: np.ndarray
) -> Iterator[Update]:
    for cycle in range(1, network.cycles + 1):
        changed = np.zeros(len(vectors), bool)
        for number, level in enumerate(network.levels):
            sums = _sums(level, *rows[number], state)
            bits = fire(level, sums)
            yield Update(cycle, number, vectors, state, sums, bits)
            held = state[network.starts[number] : network.starts[number + 1]]
            changed |= (held != bits).any(axis=0)
            held[:] = bits
        if cycle == network.cycles or not changed.any():
            return
        state, vectors = np.ascontiguousarray(state[:, changed]), vectors[changed]


def evaluate(network: Network, inputs: ArrayLike) -> Result:
    """Run each row of `inputs` (vectors, inputs) afresh, until it settles or the cycles run out."""
    inputs = np.asarray(inputs)
    shape = (len(inputs) if inputs.ndim else 0, network.outputs)
    kind = np.int32 if network.levels[-1].is_integer else np.float64
    result = Result(np.empty(shape, np.uint8), np.empty(shape, kind), np.empty(shape[0], np.int32))
    for update in updates(network, inputs):
        if update.level == len(network.levels) - 1:
            result.bits[update.vectors] = update.bits.T
            result.sums[update.vectors] = update.sums.T
            result.cycles[update.vectors] = update.cycle
    return result
