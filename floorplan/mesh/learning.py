"""What learning asks of a mesh: room for entries that move, and the places of classes."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

import numpy as np

from codonmesh.floorplan.mesh.layout import Layout
from codonmesh.floorplan.options import ChipOptions
from codonmesh.model.learning.defaults import ready_to_learn
from codonmesh.model.learning.rule import has_rival, learning_of
from codonmesh.model.metadata import metadata_of
from codonmesh.model.network import Level, Network, packed_bits, signed_bits


@dataclass(frozen=True, eq=False, init=False, repr=False)
class LearningLevel(Level):
    """A level whose ranges cover every table that it could learn, in signed entries of `bits`."""

    bits: int

    def __init__(self, bits: int, **level: Any) -> None:
        super().__init__(**level)
        half = 1 << bits - 1
        low, high = min(-half, self.tables.min().item()), max(half - 1, self.tables.max().item())
        vars(self).update(bits=bits, _bounds=(low, high))

    @property
    def bounds(self) -> tuple[int, int]:
        """The least and the greatest that any entry can be."""
        return vars(self)["_bounds"]

    @property
    def entry_range(self) -> tuple[np.ndarray, np.ndarray]:
        low, high = (np.broadcast_to(end, self.tables.shape[:2]) for end in self.bounds)
        return low, high

    @property
    def sum_range(self) -> tuple[np.ndarray, np.ndarray]:
        low, high = (self.bias + np.int64(self.codons) * end for end in self.bounds)
        return low, high

    @property
    def sum_bits(self) -> int:
        """The least number of this width is no CN's sum: it marks an empty accumulator."""
        low, high = self.sum_range
        return signed_bits(low.min() - 1, high.max())

    @property
    def entry_bits(self) -> int:
        return packed_bits(*self.bounds)


def as_stored(network: Network, options: ChipOptions) -> Network:
    """The network as a chip holds it, which for one that learns is ready for that."""
    network = _with_last(network, Level) if learns(network) else network
    if not options.learning:
        return network
    ready = ready_for(network, options)
    return _with_last(ready, partial(LearningLevel, learning_of(ready).bits))


def ready_for(
    network: Network,
    options: ChipOptions,
    margin: int | None = None,
    move_one_in: int | None = None,
) -> Network:
    """As `ready_to_learn`, but the default width is no more than a given chip has."""
    own, chip = metadata_of(network).learning, options.chip
    ready = ready_to_learn(network, options.bits, margin, move_one_in)
    if chip and not (own or options.bits) and learning_of(ready).bits > chip.entry_bits:
        narrow = ready_to_learn(network, chip.entry_bits, move_one_in=move_one_in)
        return ready_to_learn(narrow, margin=margin)
    return ready


def _with_last(network: Network, kind: Callable[..., Level]) -> Network:
    parts = {item.name: getattr(network.levels[-1], item.name) for item in fields(Level)}
    return replace(network, levels=[*network.levels[:-1], kind(**parts)])


def learns(network: Network) -> bool:
    """Whether a design's network is on a chip that learns."""
    return isinstance(network.levels[-1], LearningLevel)


def takes_patterns(network: Network) -> bool:
    """Whether a design's network learns from a bit for each output, and not from a class."""
    return learns(network) and not has_rival(network.levels[-1])


def class_places(layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """The row and the accumulator of each output CN. Rows are counted on from PN to PN."""
    cns = np.concatenate(list(layout.output_cns.values()))
    rows, columns = np.divmod(np.argsort(cns, axis=None)[-layout.network.outputs :], cns.shape[1])
    return rows, columns


def first_rows(layout: Layout) -> dict[int, int]:
    """The number that `class_places` gives to the first row of each PN that has its own."""
    rows = {pn: len(cns) for pn, cns in layout.output_cns.items()}
    return dict(zip(rows, np.cumsum([0, *rows.values()]).tolist(), strict=False))
