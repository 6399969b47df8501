"""Writing an export where an earlier one may stand, without losing any of a user's work."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, cast

import numpy as np

from codonmesh.floorplan import chipfile
from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.design import Design, fit
from codonmesh.floorplan.options import ChipOptions, as_hardware
from codonmesh.hdl.asic.constraints import CONSTRAINTS
from codonmesh.hdl.asic.handoff import LIBRARY, NETLIST, PLACES, SCRIPT, real_macros
from codonmesh.hdl.asic.memories import STAND_INS
from codonmesh.hdl.asic.memory_ports import has_port, with_memory_ports
from codonmesh.hdl.asic.places import placed_macros
from codonmesh.hdl.common.clock_gate import gate_module
from codonmesh.hdl.common.names import rename
from codonmesh.hdl.common.ram import MEMORY_FILES
from codonmesh.hdl.verilog import Rtl, check_top, generate
from codonmesh.model.errors import InputError, ToolError
from codonmesh.model.files import Content, PathLike
from codonmesh.model.netfile import save_network
from codonmesh.model.network import Network
from codonmesh.model.shape import Shape
from codonmesh.model.support.folders import (
    changed_files,
    check_folder,
    edited_files,
    folder_lock,
    foreign_files,
    was_written_as,
    write_folder,
    written_files,
)
from codonmesh.sim.budget import Budget
from codonmesh.sim.driver import driver_for
from codonmesh.sim.export import (
    DATASHEET,
    NETWORK,
    REPORT,
    SHAPE_KEY,
    chip_file_keys,
    export_files,
    needed_stand_ins,
    read_verilog,
)
from codonmesh.sim.includes import Models, model_files
from codonmesh.sim.simulation import Simulation
from codonmesh.sim.simulators import check_simulator
from codonmesh.sim.testbench import FILES

# What the vectors may cost that try a user's memories in a new chip.
_TRIAL_SECONDS = 10.0


def _memory_files(top: str) -> set[str]:
    return {rename(name, top) for name in MEMORY_FILES}


class ExportFolder:
    """A folder for an export whose top module is `top`. What can be refused at once is.

    `own_memories` are the memory modules that the user has replaced, which stay as they are.
    They are checked under `simulator`, with any `models` that they need.
    `own_flow_files` are the user's constraints, cell library and clock gate, which stay too.
    After `write`, `earlier` is any subfolder that got what the new export replaced.
    """

    def __init__(
        self, path: PathLike, top: str, models: Models = (), simulator: str | None = None
    ) -> None:
        check_top(top)
        self._models, self.simulator = model_files(models), check_simulator(simulator)
        check_folder(path, (chipfile.NAME, DATASHEET, FILES["bench"]))
        self.path, self._top, self._new_chip = Path(path), top, False
        self.earlier: Path | None = None
        self.own_memories: list[str] = []
        self._not_reset: list[str] = []
        self._gate = f"rtl/{gate_module(top)}.v"
        self.own_flow_files = foreign_files(path, (CONSTRAINTS, LIBRARY, self._gate))
        self._dropped_technology = self._stale_netlist = False
        self._chip_changed = ""
        if (self.path / chipfile.NAME).exists() and (edited := edited_files(path)):
            self._built = chipfile.load_chip_file(path)
            memories = (f"rtl/{name}" for name in sorted(_memory_files(self._built.top)))
            self.own_memories = [name for name in memories if name in edited]
        if self.own_memories and top != self._built.top:
            raise self._unsuited(f"`name` is {top!r} where it was {self._built.top!r}")
        if self._models and not self.own_memories:
            raise InputError(f"`models` is for a memory module of your own, and {path} has none")
        # Such a module began as the wrapper of an export for a technology.
        self._wraps_macros = bool(self.own_memories) and (self.path / STAND_INS).exists()
        self._uses_gate = any(gate_module(top) in text for text in self._own_verilog().values())

    def check_holds_no_trained_network(self) -> None:
        """Before exporting a shape, which is what `verilog` does when its network is forgotten."""
        if (self.path / NETWORK).exists() and not self._holds_shape():
            raise InputError(
                f"{self.path} holds a trained network, but no network was named, so a random "
                f"memory would replace it; name one, such as {self.path / NETWORK}, or choose "
                "another folder"
            )

    def check_own_memories_suit(self, for_technology: bool) -> None:
        """A wrapper of a technology's macros needs that technology, and no other module does."""
        if self._wraps_macros and not for_technology:
            raise self._unsuited(
                f"it wraps the macros of {STAND_INS}, which this export would remove; to keep "
                "both, write the Verilog with the same `tech` as before"
            )
        if self._uses_gate and not for_technology:
            raise self._unsuited(f"it needs {self._gate}, which only an export with `tech` has")
        if self.own_memories and for_technology and not (self._wraps_macros or self._uses_gate):
            raise self._unsuited("`tech` builds the memories from that technology's macros")

    def build(
        self,
        network: Network,
        hardware: ChipOptions | None,
        tech: Technology | None,
        *,
        plain: bool = False,
    ) -> tuple[Design, Rtl]:
        """The design to export, and its Verilog, which is for `tech` unless it is to be `plain`.

        With the user's own memories, that is the chip they were made for, if it will do.
        """
        hardware = as_hardware(hardware)
        if self.own_memories and hardware.direct:
            raise self._unsuited("`direct` has no use for it")
        on_same_chip = self._on_same_chip(network, hardware) if self.own_memories else None
        self._new_chip = not on_same_chip
        if (self._wraps_macros or self._uses_gate) and self._new_chip:
            raise self._unsuited("this export needs another chip, with other macros")
        design = on_same_chip or fit(network, hardware, tech)
        self._plain = generate(design, self._top, None if plain else tech)
        return design, self._plain

    def _on_same_chip(self, network: Network, hardware: ChipOptions) -> Design | None:
        built = self._built.options
        if hardware.chip not in (None, built.chip):
            return None
        try:
            return fit(network, replace(hardware, chip=built.chip, dead=hardware.dead + built.dead))
        except InputError:
            return None

    def files(
        self,
        design: Design,
        rtl: Rtl,
        inputs: np.ndarray,
        shape: Shape | None,
        priced: Price | None,
    ) -> dict[str, Content]:
        """As `export_files`. A cell library of the user's gets the script for a whole library."""
        if priced and LIBRARY in self.own_flow_files:
            priced = replace(priced, tech=replace(priced.tech, liberty=None))
        if priced and any(macro.needs_reset for macro in real_macros(priced)):
            own = self._own_verilog()
            self._not_reset = [
                name
                for name, text in own.items()
                if has_port(rtl.files[name], module := name.removesuffix(".v"), "rst")
                and not has_port(text, module, "rst")
            ]
        return export_files(design, self._with_own_memories(rtl), inputs, shape, priced)

    def _own_verilog(self) -> dict[str, str]:
        paths = (self.path / name for name in self.own_memories)
        return {path.name: path.read_text("latin-1") for path in paths}

    def _with_own_memories(self, rtl: Rtl) -> Rtl:
        """After `build`. Only those memory modules that take the reset or supplies get them."""
        if not self.own_memories:
            return rtl
        memories = {name: rtl.files[name] for name in _memory_files(rtl.top) & rtl.files.keys()}
        files = {**self._plain.files, **memories, **self._own_verilog()}
        return with_memory_ports(replace(rtl, files=files))

    def simulate(self, design: Design, rtl: Rtl, inputs: np.ndarray, **settings: Any) -> Simulation:
        """Check the Verilog as the folder will hold it. `settings` are for `simulate_design`."""
        from codonmesh.sim.simulate import simulate_design

        if self.own_memories:
            rtl = replace(
                rtl, files={**read_verilog(self.path), **self._with_own_memories(rtl).files}
            )
        if rtl.clock_gate and self._gate in self.own_flow_files:
            own = self.path / self._gate
            rtl = replace(rtl, files={**rtl.files, own.name: own.read_text("latin-1")})
        stand_ins = [] if self._models else needed_stand_ins(self.path, rtl)
        settings |= {
            "rtl": rtl,
            "rtl_folder": self.path / "rtl",
            "models": self._models or stand_ins,
        }
        simulation = simulate_design(design, inputs, simulator=self.simulator, **settings)
        return replace(simulation, stand_ins=bool(stand_ins))

    def try_own_memories(self, design: Design, rtl: Rtl) -> None:
        """After `build`: refuse a new chip unless the user's memories pass a simulation in it."""
        if not (self.own_memories and self._new_chip):
            return
        budget = Budget(driver_for(design), self.simulator, _TRIAL_SECONDS)
        vectors = budget.choose(None, 0)
        try:
            most_cycles = budget.most_cycles(vectors)
            fault = self.simulate(design, rtl, vectors, most_cycles=most_cycles).fault
        except ToolError as error:
            fault = f"{error}\nIt may need `models`, or another `simulator`"
        if fault:
            raise self._unsuited(f"this export needs another chip, in which it fails: {fault}")

    def rescue(self, network: Network) -> Path:
        """Save a network that could not be exported, under a name that is free."""
        paths = (self.path / f"unexported-{number}.npz" for number in count(1))
        with folder_lock(self.path):
            path = next(path for path in paths if not path.exists())
            save_network(network, path)
        return path

    def write(self, files: Mapping[str, Content]) -> None:
        """Write `files`. A report stays for as long as the network and the chip in it do."""
        with folder_lock(self.path):
            self._write(files)

    def _write(self, files: Mapping[str, Content]) -> None:
        keep, save = [*self.own_memories, *self.own_flow_files], []
        if self._wraps_macros or self._uses_gate:
            wrapped = (self.path / PLACES).read_bytes() if self._wraps_macros else b""
            if placed_macros(cast(bytes, files.get(PLACES, b""))) != placed_macros(wrapped):
                raise self._unsuited("this `tech` has other macros than those that it wraps")
            keep.append(STAND_INS)
        gate = self._gate in keep and files.get(self._gate)
        if gate and not was_written_as(self.path, self._gate, gate):
            raise InputError(
                f"{self.path / self._gate} is your own, but was made for another technology or "
                "release; move it away or choose another folder"
            )
        ours = {name: content for name, content in files.items() if name not in keep}
        changed = changed_files(self.path, ours)
        if any(name != REPORT and not name.startswith("tb/") for name in changed):
            if new_chip := any(name.startswith("rtl/") for name in changed) and self._kept_whole():
                self._chip_changed = new_chip
            save = self._worth_saving(changed, bool(new_chip))
        elif REPORT not in files:
            keep.append(REPORT)
        had_script = (self.path / SCRIPT).exists()
        self.earlier = write_folder(self.path, ours, keep=keep, save=save) or self.earlier
        self._dropped_technology |= had_script and SCRIPT not in files
        if (self.path / NETLIST).exists():
            mapped = (name.startswith("rtl/") or name in (SCRIPT, LIBRARY) for name in changed)
            self._stale_netlist |= any(mapped)

    def summary(self) -> dict[str, Any]:
        return {
            "folder": self.path,
            "own_memories": self.own_memories,
            "not_reset": self._not_reset,
            "own_flow_files": self.own_flow_files,
            "dropped_technology": self._dropped_technology,
            "stale_netlist": self._stale_netlist,
            "chip_changed": bool(self._chip_changed),
            "earlier": self.earlier,
        }

    def facts(self) -> dict[str, str]:
        """What became of the user's work, as lines to print."""
        facts = {}
        if self.own_memories:
            names = " and ".join(self.own_memories)
            where = "after a simulation in the new chip" if self._new_chip else "in the same chip"
            facts["Kept"] = f"your own {names}, {where}"
        if self._not_reset:
            facts["Not reset"] = (
                f"the macros in your {' and '.join(self._not_reset)}; give it an input rst, "
                "wire that to their reset pins, and export again"
            )
        if self.own_flow_files:
            facts["Left alone"] = f"your own {' and '.join(self.own_flow_files)}"
        if self._dropped_technology:
            facts["Removed"] = (
                "the earlier macros and script in syn/, since this export is for no technology"
            )
        if self._stale_netlist:
            facts["Out of date"] = f"{NETLIST}, which was made from the earlier export"
        if self._chip_changed:
            advice = f"; for a load image that runs on that mesh, add --chip {self.earlier}"
            facts["Chip changed"] = (
                f"the Verilog is new, and the earlier {self._chip_changed} is in {self.earlier}"
                + advice * (self._chip_changed == "mesh")
            )
        elif self.earlier:
            names = ", ".join(sorted(path.name for path in self.earlier.iterdir()))
            facts["Moved"] = f"the earlier {names} to {self.earlier}"
        return facts

    def _kept_whole(self) -> str:
        """In words, any chip here that may have been built and that another release cannot make."""
        keys = chip_file_keys(self.path)
        if keys.get("style") == "mesh":
            return "mesh"
        options = keys.get("options")
        has_scales = isinstance(options, dict) and options.get("features")
        return "design, with its scales," if has_scales else ""

    def _worth_saving(self, changed: list[str], new_chip: bool) -> list[str]:
        """What could not be made again."""
        written = written_files(self.path)
        if new_chip:
            return written
        going = [REPORT]
        if not self._holds_shape() and {NETWORK, chipfile.NAME} & {*changed}:
            going += [NETWORK, chipfile.NAME]
        return [name for name in going if name in written]

    def _holds_shape(self) -> bool:
        """Whether the network that is here can be made again from a few numbers."""
        return SHAPE_KEY in chip_file_keys(self.path)

    def _unsuited(self, cause: str) -> InputError:
        return InputError(
            f"{self.path / self.own_memories[0]} is your own, but {cause}\n"
            f"Choose another folder, whose {DATASHEET} will list the sizes of any memories"
        )
