"""Making a network ready to learn: its settings, and entries that fit them."""

from dataclasses import replace

import numpy as np

from codonmesh.model.errors import InputError
from codonmesh.model.learning.rule import with_tables
from codonmesh.model.learning.settings import Learning
from codonmesh.model.metadata import metadata_of
from codonmesh.model.network import Network, signed_bits


def ready_to_learn(
    network: Network,
    bits: int | None = None,
    margin: int | None = None,
    move_one_in: int | None = None,
    seed: int | None = None,
    blank: bool = False,
) -> Network:
    """The network with settings for learning: those given, else its own, else defaults."""
    network.require_integers()
    last = network.levels[-1]
    if blank:
        last = replace(last, tables=np.zeros_like(last.tables), bias=np.zeros_like(last.bias))
        network = replace(network, levels=[*network.levels[:-1], last])
    needed = signed_bits(last.tables.min(), last.tables.max())
    given = {"bits": bits, "margin": margin, "move_one_in": move_one_in, "seed": seed}
    learning = metadata_of(network).learning or Learning(max(8, needed), 3 * last.codons)
    if bits is not None and margin is not None:
        learning = replace(learning, move_one_in=1)
    learning = replace(
        learning, **{key: value for key, value in given.items() if value is not None}
    )
    if not learning.holds(last):
        raise InputError(f"the last level's entries need {needed} bits, but `bits` is {bits}")
    return with_tables(network, last.tables, learning)
