"""Writing an export where an earlier one may stand, without losing any of a user's work."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from codonmesh.floorplan import chipfile
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.design import Design, fit
from codonmesh.floorplan.options import ChipOptions, as_hardware
from codonmesh.hdl.common.names import check_top, rename
from codonmesh.hdl.common.ram import MEMORY_FILES
from codonmesh.hdl.verilog import Rtl, generate
from codonmesh.model.errors import InputError, ToolError
from codonmesh.model.files import PathLike
from codonmesh.model.folders import changed_files, check_folder, edited_files, write_folder
from codonmesh.model.network import Network
from codonmesh.sim.budget import Budget
from codonmesh.sim.driver import driver_for
from codonmesh.sim.export import DATASHEET, ENCODING, NETWORK, REPORT, SHAPE_KEY, read_verilog
from codonmesh.sim.includes import with_includes
from codonmesh.sim.simulators import SIMULATORS
from codonmesh.sim.testbench import FILES

# What the vectors may cost that try a user's memories in a new chip.
_TRIAL_SECONDS = 10.0


class ExportFolder:
    """A folder for an export whose top module is `top`. What can be refused at once is.

    `own_memories` are the memory modules that the user has replaced, which stay as they are.
    After `write`, `earlier` is any subfolder that got the network and report from before.
    """

    def __init__(self, path: PathLike, top: str) -> None:
        check_top(top)
        check_folder(path, (chipfile.NAME, DATASHEET, FILES["bench"]))
        self.path, self._top, self._tried = Path(path), top, False
        self.earlier: Path | None = None
        self.own_memories: list[str] = []
        if (self.path / chipfile.NAME).exists() and (edited := edited_files(path)):
            self._built = chipfile.load_chip_file(path)
            memories = (f"rtl/{rename(name, self._built.top)}" for name in MEMORY_FILES)
            self.own_memories = [name for name in memories if name in edited]
        if self.own_memories and top != self._built.top:
            raise self._unsuited(f"`name` is {top!r} where it was {self._built.top!r}")

    def check_holds_no_classifier(self) -> None:
        """Before exporting a shape, which is what `verilog` does when its network is forgotten."""
        if (self.path / ENCODING).exists() and (self.path / NETWORK).exists():
            raise InputError(
                f"{self.path} holds a trained network, but no network was named, so a random "
                f"memory would replace it; name one, such as {self.path / NETWORK}, or choose "
                "another folder"
            )

    def check_holds_no_own_memories(self) -> None:
        """Before exporting for a technology, whose macros would replace them."""
        if self.own_memories:
            raise self._unsuited("`tech` builds the memories from that technology's macros")

    def build(
        self, network: Network, hardware: ChipOptions | None, tech: Technology
    ) -> tuple[Design, Rtl]:
        """The design to export, and its Verilog.

        With the user's own memories, that is the chip they were made for, if it will do. Any other
        must first pass a simulation with them.
        """
        hardware = as_hardware(hardware)
        if self.own_memories and hardware.direct:
            raise self._unsuited("`direct` has no use for it")
        on_same_chip = self._on_same_chip(network, hardware) if self.own_memories else None
        design = on_same_chip or fit(network, hardware, tech)
        rtl = generate(design, self._top)
        if self.own_memories and not on_same_chip:
            self._try_own_memories(design, rtl)
        return design, rtl

    def _on_same_chip(self, network: Network, hardware: ChipOptions) -> Design | None:
        built = self._built.options
        if hardware.chip not in (None, built.chip):
            return None
        try:
            return fit(network, replace(hardware, chip=built.chip, dead=hardware.dead + built.dead))
        except InputError:
            return None

    def with_own_memories(self, rtl: Rtl) -> Rtl:
        """The Verilog as the folder will hold it, for a simulation."""
        if not self.own_memories:
            return rtl
        ours = {
            name: text for name, text in rtl.files.items() if f"rtl/{name}" not in self.own_memories
        }
        return with_includes(replace(rtl, files=read_verilog(self.path) | ours), self.path / "rtl")

    def _try_own_memories(self, design: Design, rtl: Rtl) -> None:
        from codonmesh.sim.simulate import simulate_design

        budget = Budget(driver_for(design), SIMULATORS[0], _TRIAL_SECONDS)
        vectors, mixed = budget.choose(None, None, 0), self.with_own_memories(rtl)
        try:
            most_cycles = budget.most_cycles(vectors)
            fault = simulate_design(design, vectors, rtl=mixed, most_cycles=most_cycles).fault
        except ToolError as error:
            fault = str(error)
        if fault:
            raise self._unsuited(f"this export needs another chip, in which it fails: {fault}")
        self._tried = True

    def write(self, files: Mapping[str, bytes]) -> None:
        """Write `files`. A report stays for as long as the network and the chip in it do."""
        ours = {name: content for name, content in files.items() if name not in self.own_memories}
        changed = changed_files(self.path, ours)
        keep, save = [*self.own_memories], []
        if any(name != REPORT and not name.startswith("tb/") for name in changed):
            save = [REPORT] if self._holds_shape() else [REPORT, NETWORK]
        elif REPORT not in files:
            keep.append(REPORT)
        self.earlier = write_folder(self.path, ours, keep=keep, save=save) or self.earlier

    def summary(self) -> dict[str, Any]:
        return {"folder": self.path, "own_memories": self.own_memories, "earlier": self.earlier}

    def facts(self) -> dict[str, str]:
        """What became of the user's work, as lines to print."""
        facts = {}
        if self.own_memories:
            names = " and ".join(self.own_memories)
            where = "after a simulation in the new chip" if self._tried else "in the same chip"
            facts["Kept"] = f"your own {names}, {where}"
        if self.earlier:
            names = " and ".join(sorted(path.name for path in self.earlier.iterdir()))
            facts["Moved"] = f"the earlier {names} to {self.earlier}"
        return facts

    def _holds_shape(self) -> bool:
        """Whether the network that is here can be made again from a few numbers."""
        described = self.path / chipfile.NAME
        return described.exists() and SHAPE_KEY in json.loads(described.read_bytes())

    def _unsuited(self, cause: str) -> InputError:
        return InputError(
            f"{self.path / self.own_memories[0]} is your own, but {cause}\n"
            f"Choose another folder, whose {DATASHEET} will list the sizes of any memories"
        )
