"""Trained levels as a network that carries its encoder, its task and its places."""

import numpy as np

from codonmesh.model.dataset import Dataset
from codonmesh.model.encoding.encoder import Encoder
from codonmesh.model.fields import group_positions
from codonmesh.model.metadata import to_extras
from codonmesh.model.network import Level, Network
from codonmesh.model.tasks.interface import Task


def packaged(
    levels: list[Level],
    encoder: Encoder,
    dataset: Dataset,
    task: Task,
    sources: np.ndarray | None,
    single_luts: bool,
) -> Network:
    """`sources` are the places of a picture's bits, tapped or not, among which the CNs lie."""
    if single_luts:
        levels = unfold_luts(levels[0], encoder.inputs)
    positions = None
    if sources is not None and (tapped := encoder.positions()) is not None:
        places = [group_positions(len(level.taps), level.sharing, sources) for level in levels]
        if single_luts:
            places[0] = tapped[levels[0].taps[:, 0]].mean(axis=1)
        positions = np.concatenate([tapped, *places])
    extras = to_extras(
        encoder=encoder,
        reading=dataset.reading,
        task=task,
        label=dataset.label,
        positions=positions,
    )
    return Network(encoder.inputs, levels, 1, extras)


def only_tapped(encoder: Encoder, taps: np.ndarray) -> tuple[Encoder, np.ndarray]:
    """The encoder of just the bits in `taps`, and the same taps into those."""
    tapped, renumbered = np.unique(taps, return_inverse=True)
    if len(tapped) == encoder.width and len(np.unique(encoder.source[tapped])) < encoder.width:
        # Rows of 0 and 1 could now be either the data or its bits. One tap gets a copy of its
        # bit, so that the two differ in width.
        bit = np.bincount(renumbered.ravel()).argmax()
        tapped = np.insert(tapped, bit, tapped[bit])
        moved = np.flatnonzero(renumbered == bit)[-1]
        renumbered = renumbered + (renumbered > bit)
        renumbered.flat[moved] += 1
    return encoder.only(tapped), renumbered.reshape(taps.shape)


def unfold_luts(level: Level, inputs: int) -> list[Level]:
    """Output CNs with entries -1 and 0 as two levels: one LUT per codon, then counts of ones."""
    luts = level.cns * level.codons
    hidden = Level(level.taps.reshape(luts, 1, -1), level.tables.reshape(luts, 1, -1))
    counts = Level(
        taps=inputs + np.arange(luts, dtype=np.int32).reshape(level.cns, -1, 1),
        tables=np.tile(np.array([0, 1], np.int8), (level.cns, level.codons, 1)),
        bias=level.bias,
        winners=level.winners,
    )
    return [hidden, counts]
