"""Making a network ready to learn: its settings, and entries that fit them.

A lesson moves an entry by 1, so the size of the entries sets the rate. Trained tables are
multiplied until a step is about a fortieth of their entries' deviation, and where the bits leave
no room for that, codons move less often. The defaults depend on the network alone, so a chip can be
given them before it has seen any rows.
"""

import math
from dataclasses import replace

import numpy as np

from codonmesh.model.errors import InputError
from codonmesh.model.learning.rule import has_rival, with_tables
from codonmesh.model.learning.settings import ENTRY_BITS, MARGIN, MOVE_ONE_IN, Learning
from codonmesh.model.metadata import metadata_of
from codonmesh.model.network import Level, Network, signed_bits
from codonmesh.model.quantise import quantise_level

_BITS = 8
# For trained tables: the steps in their entries' deviation, and the part of the range they fill.
# A memory's patterns hardly overlap, so it can take larger steps.
_STEPS, _MEMORY_STEPS, _FILL = 40, 5, 0.75
# Their margin, in deviations of a sum: against a rival, and for a CN on its own.
_LEAD, _OWN_LEAD = 2.5, 1.5
# Larger steps leave more noise in a sum, so the margin grows as this power of their size.
_LEAD_WITH_RATE = 0.2
# For blank tables: the margin, in what one lesson adds to a sum.
_BLANK_LEAD = 2.5
# Below this width, blank tables move half as often for each bit less, but keep so many codons busy.
_AMPLE_BITS, _LEAST_MOVING = 5, 16


def ready_to_learn(
    network: Network,
    bits: int | None = None,
    margin: int | None = None,
    move_one_in: int | None = None,
    seed: int | None = None,
    blank: bool = False,
    rate: int = 1,
) -> Network:
    """The network with settings for learning: those given, else its own, else defaults.

    Entries are rescaled for defaults or for a new width, but never if `bits` and `margin` are both
    given. With `blank` the last level's tables and biases are zero, and lessons count from 0.
    Trained tables get steps of `rate` times the usual size.
    """
    network.require_integers()
    last, own = network.levels[-1], metadata_of(network).learning
    bits = bits if bits is None else ENTRY_BITS.whole(bits, "`bits`")
    every = move_one_in if move_one_in is None else MOVE_ONE_IN.whole(move_one_in, "`move_one_in`")
    if blank:
        last = replace(last, tables=np.zeros_like(last.tables), bias=np.zeros_like(last.bias))
    if bits is not None and margin is not None:
        learning = Learning(bits, margin)
    elif own and bits in (None, own.bits):
        learning = own
    elif deviation(last):
        last, learning = _for_trained(last, bits or _usual_bits(last), every, rate)
    else:
        last, learning = _centred(last), _for_blank(last, bits or _BITS, every)
    kept = {"seed": own.seed, "lessons": 0 if blank else own.lessons} if own else {}
    given = {"margin": margin, "move_one_in": every, "seed": seed}
    learning = replace(learning, **kept | {key: n for key, n in given.items() if n is not None})
    if not learning.holds(last):
        raise InputError(
            f"the last level's entries need {signed_bits(last.tables.min(), last.tables.max())} "
            f"bits, but `bits` is {bits}; leave out `margin` to have them rescaled"
        )
    network = replace(network, levels=[*network.levels[:-1], last])
    return with_tables(network, last.tables, learning)


def _for_blank(level: Level, bits: int, every: int | None) -> Learning:
    if every is None:
        most = level.codons // _LEAST_MOVING if has_rival(level) else 1
        every = max(1, min(most, 1 << max(0, _AMPLE_BITS - bits)))
    # No margin may ask for more than half of what saturated entries can give.
    return Learning(bits, round(level.codons * min(_BLANK_LEAD / every, 2 ** (bits - 2))), every)


def _for_trained(level: Level, bits: int, every: int | None, rate: int) -> tuple[Level, Learning]:
    """Unless the entries must be narrowed, the level gives the same bits as before."""
    level = _centred(quantise_level(level, bits))
    largest = max(1, -int(level.tables.min()), int(level.tables.max()))
    room = min(int(_FILL * 2 ** (bits - 1)) // largest, (1 << 30) >> level.sum_bits)
    # With few taps, each entry is read by many rows, and a step disturbs them all.
    steps = (_MEMORY_STEPS if level.preload else _STEPS) * max(1, 2 / level.order)
    wanted = steps / rate / (deviation(level) or 1)
    every = every or min(MOVE_ONE_IN.most, math.ceil(wanted / max(1, room)))
    scale = max(1, min(room, round(wanted / every)))
    level = replace(level, tables=level.tables * scale, bias=level.bias * scale)
    # Imported trees have far finer entries, and by those nearly every row would be in the margin.
    spread = min(deviation(level), 2 * steps) if has_rival(level) else deviation(level)
    lead = (_LEAD if has_rival(level) else _OWN_LEAD) * spread * level.codons**0.5
    lead *= rate**_LEAD_WITH_RATE
    return level, Learning(bits, min(MARGIN.most, round(lead)), every)


def _usual_bits(level: Level) -> int:
    return min(ENTRY_BITS.most, max(_BITS, level.entry_bits + 1))


def deviation(level: Level) -> float:
    """How far an entry typically lies from its table's mean."""
    return math.sqrt(level.tables.var(axis=2, dtype=np.float32).mean(dtype=np.float64))


def _centred(level: Level) -> Level:
    """The same sums, with each table as far from both ends of a signed range as it can be."""
    low, high = (ends.astype(np.int64) for ends in level.entry_range)
    middle = (low + high + 1) // 2
    tables = level.tables.astype(np.int32) - middle[..., None].astype(np.int32)
    return replace(level, tables=tables, bias=level.bias.astype(np.int64) + middle.sum(axis=1))
