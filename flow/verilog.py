"""Exporting a network as Verilog."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.cost.styles import price_of
from codonmesh.floorplan.cost.technology import DEFAULT_TECHNOLOGY
from codonmesh.floorplan.design import Design
from codonmesh.floorplan.mesh.learning import ready_for
from codonmesh.floorplan.options import ChipOptions, as_hardware
from codonmesh.flow.area import Liberty, Tech, technology, usual_workload
from codonmesh.flow.building import check_seed, network_to_build
from codonmesh.hdl.asic.handoff import as_priced
from codonmesh.hdl.common.names import DEFAULT_TOP
from codonmesh.hdl.common.words import chunks
from codonmesh.hdl.datasheet import testbench_commands
from codonmesh.hdl.verilog import Rtl
from codonmesh.model.encoding.port_notes import port_notes
from codonmesh.model.encoding.rounding import check_rounding
from codonmesh.model.errors import InputError
from codonmesh.model.files import PathLike
from codonmesh.model.learning.rule import learning_of
from codonmesh.model.learning.settings import Learning
from codonmesh.model.shape import Shape
from codonmesh.model.sources import Source
from codonmesh.model.support.arguments import checked_arguments
from codonmesh.model.support.words import Facts, counted
from codonmesh.sim.c_driver import header_name
from codonmesh.sim.export import DATASHEET
from codonmesh.sim.export_folder import ExportFolder
from codonmesh.sim.includes import Models
from codonmesh.sim.preload import LARGE_IMAGE_WORDS
from codonmesh.sim.testbench import bench_vectors


@dataclass(frozen=True, eq=False, repr=False)
class Exported(Facts):
    """The `design` and its `rtl`, as they were written to `folder`, and any `price` in `tech`."""

    design: Design
    rtl: Rtl
    destination: ExportFolder
    price: Price | None = None

    @property
    def folder(self) -> Path:
        return self.destination.path

    def summary(self) -> dict[str, Any]:
        network = self.design.network
        return {
            "top": self.rtl.top,
            "design": self.design.summary,
            "cns": network.cns,
            "connections": network.connections,
            "mean_hops": self.design.mean_hops,
            **({"learning": asdict(rule)} if (rule := self._learning) else {}),
            "rtl_bytes": self._rtl_bytes,
            "macros": self._macros,
            **self.destination.summary(),
        }

    def facts(self) -> dict[str, str]:
        network, hops, top = self.design.network, self.design.mean_hops, self.rtl.top
        connections = counted(network.connections, "connection")
        macros = ", ".join(f"{count:,} × {name}" for name, count in self._macros.items())
        check = testbench_commands(top, bool(macros))[0]
        if not self.design.options.direct and chunks(8 * network.table_bytes) > LARGE_IMAGE_WORDS:
            # The testbench loads through the port, which would take Icarus hours.
            check = "codonmesh sim --rtl ."
        return {
            "Network": f"{counted(network.cns, 'CN')}, {connections}",
            "Hardware": self.design.summary + (f", {hops:.2f} hops per tap" if hops else ""),
            **({"Learning": _described(rule)} if (rule := self._learning) else {}),
            "Verilog": f"{self.folder / 'rtl'}, top module {top}, {self._rtl_bytes / 1e3:,.0f} kB",
            **({"Macros": macros} if macros else {}),
            **({"For synthesis": str(self.folder / "syn")} if self.price else {}),
            **port_notes(network, self.design.fixed_point),
            **self.destination.facts(),
            "C driver": str(self.folder / header_name(top)),
            "Data sheet": str(self.folder / DATASHEET),
            "To check it": f"{check}, in that folder",
        }

    @property
    def _learning(self) -> Learning | None:
        return learning_of(self.design.network) if self.design.options.learning else None

    @property
    def _macros(self) -> dict[str, int]:
        return self.price.macros if self.price else {}

    @property
    def _rtl_bytes(self) -> int:
        return sum(map(len, self.rtl.files.values()))


def _described(rule: Learning) -> str:
    moves = f", a codon moves one time in {rule.move_one_in}" * (rule.move_one_in > 1)
    return f"{rule.bits}-bit entries, margin {rule.margin:,}{moves}"


@checked_arguments
def export_verilog(
    network: Source,
    folder: PathLike,
    hardware: ChipOptions | None = None,
    *,
    name: str = DEFAULT_TOP,
    seed: int = 0,
    tech: Tech | None = None,
    liberty: Liberty = None,
    dont_use: Sequence[str] = (),
    models: Models = (),
    simulator: str | None = None,
    allow_accuracy_loss: bool = False,
    bits: int | None = None,
    margin: int | None = None,
    move_one_in: int | None = None,
) -> Exported:
    """Write `rtl/`, the load image, a self-checking `tb/`, a C `driver/` and a data sheet.

    An earlier export in `folder` is replaced, and what could not be made again moves to `earlier/`.
    Your own files stay, and so does a memory module that you have replaced. A new chip must first
    pass a simulation with that module.

    Parameters
    ----------
    network
        A `Network`, the path of its file, or a `Shape`.
    folder
        Where to write.
    hardware
        The chip. By default, a mesh that suits the network.
    name
        The top module's name.
    seed
        Chooses the testbench's vectors.
    tech
        As for `price`. The memories are then made of that technology's macros, and `syn/` has their
        places, constraints, a script for Yosys and any configuration for LibreLane.
    liberty
        As for `price`: Liberty files to take the cells from.
    dont_use
        With `liberty`: patterns for the cells to leave out.
    models
        For a memory module of your own in `folder`: a macro's Verilog models, or folders of them.
    simulator
        "builtin" (the default), "verilator" or "icarus", for any check.
    allow_accuracy_loss
        Build even if rounding to the hardware's `features` costs accuracy.
    bits
        On a chip that learns: the signed width at which entries saturate. Like the next two, it is
        as for `learn`, and by default the network's own.
    margin
        A lesson moves entries unless the right answer leads by more.
    move_one_in
        Each codon moves in one lesson of so many.
    """
    check_seed(seed)
    destination = ExportFolder(folder, name, models, simulator)
    shape = network if isinstance(network, Shape) else None
    if shape:
        destination.check_holds_no_trained_network()
    process = technology(DEFAULT_TECHNOLOGY if tech is None else tech, liberty, dont_use)
    for_technology = tech is not None or bool(process.liberty)
    destination.check_own_memories_suit(for_technology)
    network = network_to_build(network, hardware)
    rule = {"bits": bits, "margin": margin, "move_one_in": move_one_in}
    if given := [name for name, value in rule.items() if value is not None]:
        if not (hardware := as_hardware(hardware)).learning:
            raise InputError(f"`{given[0]}` applies only with `learning`")
        hardware = replace(hardware, bits=hardware.bits if bits is None else bits)
        network = ready_for(network, hardware, margin, move_one_in)
    if not allow_accuracy_loss:
        check_rounding(network, as_hardware(hardware).features)
    design, rtl = destination.build(network, hardware, process if for_technology else None)
    destination.try_own_memories(design, rtl)
    priced = None
    if for_technology:
        priced = price_of(usual_workload(shape, design.network), design.options, process, design)
        rtl = as_priced(rtl, priced)
    destination.write(destination.files(design, rtl, bench_vectors(design, seed), shape, priced))
    return Exported(design, rtl, destination, priced)
