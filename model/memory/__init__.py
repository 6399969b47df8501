"""Associative memories (Def 4, 6): patterns in, an ordinary network out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model.dataset import picture_rows
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import as_bits
from codonmesh.model.fields import (
    deal_taps,
    even_positions,
    grid_positions,
    in_blocks,
    random_fields,
    shared_fields,
)
from codonmesh.model.hc import PROGRAMMED_ENTRIES
from codonmesh.model.memory.programming.least_squares import TERMS
from codonmesh.model.memory.programming.methods import (
    check_method,
    default_method,
    is_streamed,
    program_level,
)
from codonmesh.model.metadata import to_extras
from codonmesh.model.network import Network
from codonmesh.model.noise import check_noise
from codonmesh.model.shape import BITS, RECALL_CYCLES, Shape
from codonmesh.model.sharing import check_share
from codonmesh.model.support import limits
from codonmesh.model.support.words import counted
from codonmesh.model.tasks.bits import Memory

PATTERN_BITS = limits.Limit("the number of patterns times their bits", 1 << 27)
_CONNECTIONS = limits.Limit("the number of CNs times their fan-in", 1 << 30)
_FIELD_BITS = limits.Limit("the number of bits in all fields", 1 << 26)
DEFAULT_FAN_IN = 256


@dataclass(frozen=True)
class _Wiring:
    """The sizes of one level."""

    cns: int
    fan_in: int
    codons: int


def shape_patterns(shape: Shape) -> np.ndarray:
    """The random vectors that the paper's network holds, (patterns, cns), each half ones."""
    limits.CNS.check(shape.cns, "`cns`")
    PATTERN_BITS.check(shape.patterns * shape.cns, "`patterns`")
    return balanced_codes(shape.patterns, shape.cns, np.random.default_rng([shape.seed, 1]))


def check_shape_size(shape: Shape, method: str = "least-squares") -> None:
    """Refuse a shape that is too large to program."""
    wiring = _Wiring(shape.cns, shape.fan_in, shape.codons)
    _check_sizes([wiring], shape.order, shape.share, is_streamed(method, shape.bits))


def shape_network(shape: Shape, method: str = "least-squares", noise: float = 0.1) -> Network:
    """The paper's network: one preloaded recurrent level that holds `shape_patterns(shape)`.

    The default method leaves the taps as dealt, so the network has the wiring that `shape` states.
    """
    check_shape_size(shape, method)
    return store(
        shape_patterns(shape),
        method=method,
        fan_in=shape.fan_in,
        codons=shape.codons,
        order=shape.order,
        bits=shape.bits,
        share=shape.share,
        blocks=True,
        noise=noise,
        seed=shape.seed,
        cycles=shape.cycles,
    )


def balanced_codes(count: int, bits: int, rng: np.random.Generator) -> np.ndarray:
    """Random vectors (count, bits) in which half the bits, rounded down, are ones."""
    return rng.permuted(np.tile(np.arange(bits) < bits // 2, (count, 1)), axis=1).view(np.uint8)


def pattern_rows(patterns: ArrayLike, name: str = "patterns") -> np.ndarray:
    """Check patterns (patterns, bits), or pictures (patterns, rows, columns), and give rows."""
    return as_bits(picture_rows(patterns), name=name)


def store(
    patterns: ArrayLike,
    targets: ArrayLike | None = None,
    *,
    method: str | None = None,
    fan_in: int | None = None,
    codons: int | None = None,
    order: int = 4,
    redundancy: int = 3,
    bits: int | None = 4,
    share: int = 1,
    blocks: bool = False,
    noise: float = 0.1,
    seed: int = 0,
    hidden: Sequence[int | ArrayLike] = (),
    pool: int | None = None,
    local: bool | None = None,
    cycles: int | None = None,
) -> Network:
    """A network that gives back each of `patterns`, or its row of `targets`, from a noisy probe.

    Without `targets` the last level is preloaded and feeds the first. A level picks winners if all
    its codes have equally many ones, and otherwise uses thresholds; with `pool`, the last level
    picks winners in each run of that many CNs. Each of `hidden` is a level: the codes that it
    should give, (patterns, CNs), or a number of CNs to give random codes.

    Fields are the nearest bits on a grid if `local`, and otherwise random. By default only a
    recurrent memory is local, since there a CN learns from its neighbours in later cycles.
    `bits` None leaves the tables real-valued. `extras["method"]` names the method used.

    Each run of `share` CNs has one field and one set of taps. The patterns' bits keep their places
    on the grid, row by row; with `blocks`, each run sits in a compact block, as hidden CNs do.
    """
    check_noise(noise)
    _check_options(method, fan_in, codons, order, redundancy, bits, seed)
    rng, recurrent = np.random.default_rng(seed), targets is None
    first = pattern_rows(patterns)
    last = first if targets is None else _codes(targets, "targets", len(first), rng)
    codes = [first, *(_codes(level, "hidden codes", len(first), rng) for level in hidden), last]
    widths = [code.shape[1] for code in codes]
    if fan_in is not None and fan_in > widths[0]:
        raise InputError(
            f"the fan-in is {fan_in}, more than the patterns' {counted(widths[0], 'bit')}"
        )
    check_share(share, widths[1:])
    wirings = []
    for sources, cns in pairwise(widths):
        field = min(fan_in or DEFAULT_FAN_IN, sources)
        wirings.append(_Wiring(cns, field, codons or -(-field * redundancy // order)))
    PATTERN_BITS.check(len(first) * max(widths))
    if cycles is None:
        cycles = RECALL_CYCLES if recurrent else 1
    limits.CYCLES.check(cycles)
    widest = max(wirings, key=lambda wiring: wiring.codons)
    method = method or default_method(
        sum(widths[1:]), widest.fan_in, widest.codons, order, len(first)
    )
    _check_sizes(wirings, order, share, is_streamed(method, bits))
    if method != "hc":
        TERMS.check(
            len(first) * widest.codons << order, f"the {method} method (hc has no such limit)"
        )
    pools = [None] * len(hidden) + [pool]
    winners = [_winners(code, size) for code, size in zip(codes[1:], pools, strict=True)]

    positions = _positions(np.shape(patterns), widths, share, blocks)
    starts = np.cumsum([0, *widths])
    levels = []
    for number, wiring in enumerate(wirings):
        if recurrent if local is None else local:
            fields = shared_fields(positions[number + 1], positions[number], wiring.fan_in, share)
        else:
            fields = random_fields(wiring.cns // share, widths[number], wiring.fan_in, rng)
        level = program_level(
            method,
            fields,
            deal_taps(fields, wiring.codons, order, rng),
            codes[number],
            codes[number + 1],
            noise=noise,
            bits=bits,
            rng=rng,
            winners=winners[number],
            pool=pools[number],
        )
        source = int(starts[-2] if recurrent and not number else starts[number])
        preload = recurrent and number == len(hidden)
        levels.append(replace(level, taps=level.taps + source, preload=preload))
    memory = Memory(first, last, noise, np.shape(patterns)[1:] if np.ndim(patterns) == 3 else None)
    extras = to_extras(memory=memory, positions=np.concatenate(positions), method=method)
    return Network(widths[0], levels, cycles, extras)


def _check_options(
    method: str | None,
    fan_in: int | None,
    codons: int | None,
    order: int,
    redundancy: int,
    bits: int | None,
    seed: int,
) -> None:
    if method is not None:
        check_method(method)
    if bits is not None:
        BITS.check(bits)
    limits.ORDER.check(order)
    least = {"fan-in": (fan_in, 1), "codons": (codons, 1), "redundancy": (redundancy, 1)}
    for name, (value, bound) in (least | {"seed": (seed, 0)}).items():
        if value is not None and value < bound:
            raise InputError(f"the {name} must be at least {bound}, not {value}")


def _check_sizes(wirings: list[_Wiring], order: int, share: int, streamed: bool) -> None:
    limits.CNS.check(sum(wiring.cns for wiring in wirings))
    connections = sum(wiring.cns * wiring.fan_in for wiring in wirings)
    entries = sum(wiring.cns * wiring.codons for wiring in wirings) << order
    _CONNECTIONS.check(connections)
    _FIELD_BITS.check(connections // share)
    limits.TABLE_ENTRIES.check(entries)
    # Streamed tables take little room, and one solve serves a whole group.
    PROGRAMMED_ENTRIES.check(entries // share if streamed else entries)


def _codes(given: int | ArrayLike, name: str, count: int, rng: np.random.Generator) -> np.ndarray:
    if name != "targets" and isinstance(given, int | np.integer):
        limits.Limit("the number of hidden CNs", limits.CNS.most, least=2).check(int(given))
        PATTERN_BITS.check(count * int(given))
        return balanced_codes(count, int(given), rng)
    codes = pattern_rows(given, name)
    if len(codes) != count:
        raise InputError(
            f"got {counted(count, 'pattern')}, but {counted(len(codes), name.removesuffix('s'))}"
        )
    return codes


def _winners(codes: np.ndarray, pool: int | None) -> int:
    """The number of ones that every pool of every code has, or 0 if they differ."""
    if pool is not None and (pool < 1 or codes.shape[1] % pool):
        raise InputError(f"a pool of {pool} does not divide {counted(codes.shape[1], 'CN')}")
    ones = codes.reshape(-1, pool or codes.shape[1]).sum(axis=1)
    if ones.min() == ones.max():
        return int(ones[0])
    if pool is not None:
        raise InputError(
            f"pools need equally many ones, but these have {ones.min()} to {ones.max()}"
        )
    return 0


def _positions(
    shape: tuple[int, ...], widths: list[int], share: int, blocks: bool
) -> list[np.ndarray]:
    """Where the inputs and each level's CNs sit: on the pictures' grid, or else on a square."""
    grid = grid_positions(math.prod(shape[1:]), shape[2] if len(shape) == 3 else None)
    positions = []
    for number, width in enumerate(widths):
        rows = grid if width == len(grid) else even_positions(width, grid)
        is_hidden = 0 < number < len(widths) - 1
        positions.append(in_blocks(rows, share) if blocks or is_hidden else rows)
    return positions
