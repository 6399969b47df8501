"""A `Shape` on a mesh, in closed form, so that no network has to be built or placed."""

import math
from dataclasses import dataclass
from functools import cached_property

from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.mesh import timing
from codonmesh.floorplan.mesh.chip import WORD, Chip
from codonmesh.floorplan.mesh.events import Events
from codonmesh.floorplan.mesh.organisation import LevelSize, Organisation, ceiling
from codonmesh.floorplan.mesh.sizing import NetworkSize, with_spare_rows
from codonmesh.floorplan.typical import typical_recall, typical_sum_bits
from codonmesh.model.learning.settings import Learning
from codonmesh.model.network import signed_bits
from codonmesh.model.shape import Shape


class UnboundedChip(Chip):
    """A chip that is only priced, and so may pass the limits of what can be generated."""

    def __post_init__(self) -> None:
        pass


@dataclass(frozen=True)
class ClosedFormMesh:
    """A shape cut into equal blocks, one for each of the `live` PNs of a mesh."""

    shape: Shape
    width: int
    height: int
    organisation: Organisation
    live: int
    learning: Learning | None = None

    @cached_property
    def _level(self) -> LevelSize:
        return NetworkSize.of_shape(self.shape, self.learning).levels[0]

    @cached_property
    def _pns(self) -> int:
        return min(self.live, self.organisation.bundles(self._level))

    @cached_property
    def _extent(self) -> tuple[int, int, int]:
        return self.organisation.assigned(self._level, self._pns)

    @property
    def _rows(self) -> int:
        return self._extent[0]

    @property
    def lookups(self) -> int:
        """The clocks for which the lanes are busy in a cycle."""
        return math.prod(self._extent)

    @property
    def _tapped_rows(self) -> int:
        """The rows of an element that store taps: one for each group that its rows reach into."""
        rows, each = self._rows, ceiling(self.shape.share, self.organisation.bank)
        is_full = (
            self.organisation.bundles(self._level) == self._pns * self.organisation.elements * rows
        )
        is_aligned = is_full and not (rows % each and each % rows)
        return ceiling(rows, each) if is_aligned else min(rows, ceiling(rows - 1, each) + 1)

    @property
    def _own_words(self) -> int:
        return ceiling(self._rows, WORD // self.organisation.accumulators)

    @property
    def _block(self) -> tuple[float, float]:
        """The sides of a PN's block of CNs."""
        area = self.shape.cns / self._pns
        across = math.sqrt(area * self.height / self.width)
        return across, area / across

    @property
    def _copies(self) -> int:
        """A PN taps the words whose patch of CNs comes within a field's radius of its block."""
        (across, down), words = self._block, self._pns * self._own_words
        patch, side = math.sqrt(self.shape.cns / words), math.sqrt(self.shape.cns)
        # CNs are points, so the reach from the edge of a block to that of a patch is shorter.
        # A bundle's field lies around its middle, which is further from the edge still.
        inset = 0.8 + (math.sqrt(self.organisation.span(self.shape.share)) - 1) / 2
        radius = max(0.0, math.sqrt(self.shape.fan_in / math.pi) - inset)
        spans = (min(side, length + patch + 2 * radius) for length in (across, down))
        reached = math.prod(spans) - (4 - math.pi) * radius**2 * (2 * radius < side)
        return min(words, math.ceil(reached / patch**2))

    def chip(self, tech: Technology, is_rough: bool = False) -> Chip:
        """As `design.sized_chip`. One that `is_rough` lacks the spare rows, which cost nothing."""
        chip = self._needs().with_headroom(self.shape.codons, self.shape.cns)
        return chip if is_rough else with_spare_rows(chip, tech)

    def _needs(self) -> Chip:
        """The smallest chip that holds the shape."""
        shape, organisation, words = self.shape, self.organisation, self._pns * self._own_words
        rows, passes, steps = self._extent
        learns, bits = bool(self.learning), self._level.entry_bits
        widest_sum = signed_bits(0, shape.codons << bits - 1)
        return UnboundedChip(
            width=self.width,
            height=self.height,
            lanes=organisation.lanes,
            order=shape.order,
            codons=steps,
            entry_bits=bits,
            sum_bits=widest_sum if learns else typical_sum_bits(shape),
            pool=shape.cns,
            level_rows=rows,
            rows=rows,
            tap_rows=self._tapped_rows * passes * steps,
            table_entries=rows * steps << shape.order,
            state_words=self._copies,
            own_words=self._own_words * (1 + learns),
            sends=self._copies + self._own_words * (organisation.buffers == 1),
            steps=8 + 6 * learns,
            feeds=words * (1 + learns),
            output_words=words,
            bank=organisation.bank,
            split=organisation.split,
            buffers=organisation.buffers,
            learning=int(learns),
        )

    @property
    def _span(self) -> float:
        """A PN's words go to a patch of tiles. This is its longer side."""
        readers, sides = self._copies / self._own_words, sorted((self.width, self.height))
        return min(sides[1], max(math.sqrt(readers), readers / sides[0]))

    def events(self) -> Events:
        """For a typical recall. Its last cycle changes nothing, but the first sends come before."""
        recall, pns = typical_recall(self.shape), self._pns
        cycles, words, copies = recall.cycles, pns * self._own_words, pns * self._copies
        # The mean distance within a patch of tiles, and that from the host port to a tile.
        near, far = 2 / 3 * (self._span - 1 / self._span), (self.width + self.height) / 2 - 1
        # With one buffer, the host's words cross the mesh, both ways.
        routed = words * (self.organisation.buffers == 1)
        return Events(
            lookups=cycles * pns * self.lookups,
            rows=cycles * pns * self._rows,
            class_rows=0,
            key_rows=cycles * pns * self._rows * (1 + recall.search_steps),
            words=cycles * words,
            sends=(1 + cycles) * copies + routed,
            flits=cycles * copies + routed,
            hops=cycles * copies * near + 2 * routed * far,
            feeds=words,
            fed_words=0,
            preloads=words,
            output_words=words,
            fetched=words - routed,
            steps=pns * (2 + 4 * cycles + 2 * bool(routed)),
        )

    def lesson_events(self) -> Events:
        """As `events.lesson_events`."""
        assert self.learning
        rows = (
            self.organisation.bundles(self._level) * self.shape.codons / self.learning.move_one_in
        )
        cycles, words = typical_recall(self.shape).cycles, self._pns * self._own_words
        return self.events().of_lesson(cycles, words, self._pns * self.lookups, rows)

    @property
    def _corner(self) -> int:
        return self.width + self.height - 2

    @property
    def _sent(self) -> float:
        """The clocks in which every word reaches the PNs that tap it."""
        copies, span = self._copies, self._span
        slowdown = _slowdown(span, copies / (self._pns * self._own_words))
        return timing.delivery(copies * slowdown, min(self._corner, span - 1))

    def lesson_clocks(self, chip: Chip) -> float:
        """For a lesson that moves entries."""
        judged = timing.sums_ready(chip, self.lookups) + timing.STEP_END
        steps = self._sent + judged + timing.moving_step(self.lookups) + 2 * timing.barrier(chip)
        return timing.lesson(chip, steps, 2 * self._pns * self._own_words, self._corner)

    def clocks_per_cycle(self, chip: Chip) -> float:
        """For a typical recall, with one PN standing for all."""
        recall, spanning = typical_recall(self.shape), self._pns > 1
        words, sent, walked = (
            self._pns * self._own_words,
            self._sent,
            timing.send_step(self._copies),
        )
        # The last cycle changes nothing, so it walks the send list and sends nothing.
        sending = sent + (walked - sent) / recall.cycles
        ready = timing.sums_ready(chip, self.lookups)
        selected = ready + timing.search(chip, recall.search_steps, self._rows, spanning)
        return timing.clocks_per_cycle(
            chip,
            updates=[selected + timing.barrier(chip) * (not spanning) + sending],
            cycles=recall.cycles,
            host=timing.HostWork(words, self._corner, words),
            first_sends=sent,
            answer=timing.delivery(words, 0) if chip.buffers == 1 else None,
        )


def _slowdown(span: float, coverage: float) -> float:
    """The clocks that a flit takes to leave, where each PN copies this fraction of all the words.

    The curve is fitted to `congestion.quiet_times` on meshes of up to 16×16.
    """
    return max(1 + (span - 1) / 7, 0.43 * (span - 1.5) * (1 + 0.4 * coverage**4))
