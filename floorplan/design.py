"""Fitting a network to hardware: the choice of chip, the placement, and the check that it fits."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import Any

import numpy as np

from codonmesh.floorplan.cost.technology import DEFAULT_TECHNOLOGY, Technology
from codonmesh.floorplan.cost.technology_file import load_technology
from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.floorplan.mesh.chip import Chip
from codonmesh.floorplan.mesh.layout import Layout, lay_out
from codonmesh.floorplan.mesh.learning import as_stored, learns, takes_patterns
from codonmesh.floorplan.mesh.organisation import Organisation, level_sizes
from codonmesh.floorplan.mesh.program import Step, lesson_programs, programs
from codonmesh.floorplan.mesh.sizing import NetworkSize, choose, with_spare_rows
from codonmesh.floorplan.options import ChipOptions, as_hardware
from codonmesh.floorplan.placement import Placement, place
from codonmesh.model.errors import InputError
from codonmesh.model.files import PathLike
from codonmesh.model.network import Network
from codonmesh.model.sources import Source, network_of
from codonmesh.model.support.words import counted


@dataclass(frozen=True, eq=False, repr=False)
class MeshDesign:
    """A network on a mesh chip, which leaves out the `dead` PNs."""

    chip: Chip
    layout: Layout
    programs: dict[int, list[Step]]
    dead: tuple[tuple[int, int], ...] = ()
    port: str = ChipOptions.port

    def __repr__(self) -> str:
        return f"<MeshDesign: {counted(self.network.cns, 'CN')} on a {self.summary}>"

    @property
    def network(self) -> Network:
        return self.layout.network

    @cached_property
    def lesson_programs(self) -> dict[int, list[Step]]:
        return lesson_programs(self.layout)

    @property
    def fixed_point(self) -> None:
        """A mesh has no encoder of its own: its host gives it bits."""

    @property
    def comparators(self) -> int:
        return 0

    @property
    def mean_hops(self) -> float:
        layout, last = self.layout, len(self.network.levels) - 1
        partitions = layout.partitions(last).items() if layout.is_distributed(last) else ()
        distributed = {pn: part.codons[part.codons >= 0] for pn, part in partitions}
        return layout.placement.mean_hops(self.network, distributed)

    @property
    def lookups_per_clock(self) -> int:
        return self.chip.pns * self.chip.lanes * self.chip.bank

    @property
    def summary(self) -> str:
        return self.chip.summary

    @property
    def options(self) -> ChipOptions:
        """What fits another network to the same hardware."""
        return ChipOptions(chip=self.chip, dead=self.dead, port=self.port)

    def file_entries(self) -> dict[str, Any]:
        """What `chip.json` says of this design."""
        layout = self.layout
        return {
            "capacities": self.chip.sizes,
            "dead": self.dead,
            "placement": [pns.tolist() for pns in layout.placement.pns],
            "turns": [turns.tolist() for turns in layout.placement.turns],
            "input_order": layout.input_order.tolist(),
            "output_order": layout.output_order.tolist(),
        }


Design = MeshDesign | DirectDesign


def design_of(source: Source | Design, hardware: ChipOptions | None) -> Design:
    """A design as it is, or else the network fitted to the hardware."""
    if not isinstance(source, Design):
        return fit(network_of(source), hardware)
    if hardware:
        raise InputError("`hardware` does not apply to a design, which is already fitted")
    return source


def fit(
    network: Network,
    options: ChipOptions | None = None,
    tech: PathLike | Technology | None = None,
) -> Design:
    """Place a network, and size a chip for it in `tech` or check that it fits `options.chip`.

    With no `tech` the mesh is the default technology's, but memories get no spare rows: they
    would cost an FPGA block RAMs.
    """
    options = as_hardware(options)
    process = load_technology(DEFAULT_TECHNOLOGY if tech is None else tech)
    network.require_integers()
    network = as_stored(network, options)
    if options.direct:
        return DirectDesign(network, options)
    mesh, organisation = choose(NetworkSize.of_network(network), options, process)
    placement = place(network, mesh, organisation, options.dead)
    try:
        return fit_placed(network, placement, options, tech, organisation)
    except InputError as refusal:
        if not options.chip:
            raise
        # The chip may have been sized for the other way of placing a classifier's last level, or
        # have no room for a whole pool of winners on one PN.
        ways: list[dict[str, Any]] = []
        if organisation.adds_on_tree and level_sizes(network)[-1].names_a_class:
            ways.append({"distributed": not placement.is_distributed(-1)})
        if any(level.winners for level in network.levels):
            ways.append({"whole_pools": False})
        for way in ways:
            with suppress(InputError):
                other = place(network, mesh, organisation, options.dead, **way)
                return fit_placed(network, other, options, tech, organisation)
        raise refusal from None


def fit_placed(
    network: Network,
    placement: Placement,
    options: ChipOptions,
    tech: PathLike | Technology | None = None,
    organisation: Organisation | None = None,
) -> MeshDesign:
    """As `fit`, with a placement of your own, and perhaps an organisation of the lanes."""
    network = as_stored(network, options)
    if placement.is_distributed(-1) and not level_sizes(network)[-1].names_a_class:
        raise InputError("only the last level of a classifier can be distributed over the PNs")
    if not organisation:
        placed = replace(options, mesh=(placement.width, placement.height))
        process = load_technology(DEFAULT_TECHNOLOGY if tech is None else tech)
        _, organisation = choose(NetworkSize.of_network(network), placed, process)
    chip = options.chip
    most_feeds, patterns = chip.feeds if chip else inf, takes_patterns(network)
    layout = lay_out(network, placement, organisation, options.dead, most_feeds, patterns)
    steps = programs(layout)
    if chip:
        chip.check_holds(_needs(layout, steps), min(level.sharing for level in network.levels))
    chip = chip or sized_chip(layout, steps, tech)
    return MeshDesign(chip, layout, steps, options.dead, options.port)


def sized_chip(
    layout: Layout, steps: dict[int, list[Step]], tech: PathLike | Technology | None
) -> Chip:
    """The chip for a layout, with headroom, and with all the room of its macros in `tech`."""
    levels, needs = enumerate(layout.network.levels), _needs(layout, steps)
    searched = [lv.cns for number, lv in levels if lv.winners and not layout.is_distributed(number)]
    codons = max(level.codons for level in layout.network.levels)
    chip = needs.with_headroom(codons, max(searched, default=1))
    return chip if tech is None else with_spare_rows(chip, load_technology(tech))


def _needs(layout: Layout, steps: dict[int, list[Step]]) -> Chip:
    """The smallest chip that holds this layout."""
    levels, nodes = layout.network.levels, layout.nodes.values()
    held = list(map(layout.held_by, layout.nodes))
    parts = [part for each in held for _, part in each]
    organisation, assigned = layout.organisation, levels[: len(levels) - layout.is_distributed(-1)]
    learning, lessons = learns(layout.network), lesson_programs(layout)
    return Chip(
        width=layout.placement.width,
        height=layout.placement.height,
        lanes=organisation.lanes,
        order=max(level.order for level in levels),
        codons=max(part.steps for part in parts),
        entry_bits=max(level.entry_bits for level in levels),
        sum_bits=max(level.sum_bits for level in levels),
        pool=max((level.pool for level in assigned if level.winners), default=1),
        level_rows=max(len(part.cns) for part in parts),
        rows=max(sum(len(part.cns) for _, part in each) for each in held),
        tap_rows=max(int(np.max(sum(part.tap_rows(lv) for lv, part in each))) for each in held),
        table_entries=max(sum(part.table_entries(lv) for lv, part in each) for each in held),
        state_words=max(int(node.slots.max()) + 1 for node in nodes),
        own_words=max(
            *(len(node.words) for node in nodes), int(layout.patterns["slot"].max(initial=0)) + 1
        ),
        sends=max(1, *(len(node.sends) for node in nodes)),
        steps=max(len(own) + len(lessons.get(pn, ())) for pn, own in steps.items()),
        feeds=len(layout.feeds) + len(layout.patterns),
        output_words=len(layout.output_words),
        bank=organisation.bank,
        split=organisation.split,
        buffers=organisation.buffers,
        classes=max(1, layout.distributed_cns.size),
        learning=int(learning),
        labels=levels[-1].cns if learning and not len(layout.patterns) else 1,
    )
