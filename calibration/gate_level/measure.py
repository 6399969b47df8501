"""The energy of a laid-out design, from a run of its gates."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.design import Design, MeshDesign
from codonmesh.hdl.tools.cell_figures import LibraryFigures
from codonmesh.hdl.tools.cells import Cell
from codonmesh.sim.driver import driver_for
from codonmesh.sim.driver.interface import Driver
from codonmesh.sim.driver.lessons import course, lesson_words, random_targets
from codonmesh.sim.driver.mesh import MeshDriver
from codonmesh.sim.simulators.interface import RESET_CLOCKS

from .delays import NetFigures
from .hosts import exchange
from .netlist import LOW, Netlist
from .simulation import GateSimulator, clock_tree, is_buffer, net_sources

# More vectors than any design has under way.
_FOLLOWING = 256


class Bench:
    """A netlist with its buffers and its clock tree, whose `wires` have these pF.

    Those of an output include its load. `cells` has those of the library, and the macros'.
    """

    def __init__(
        self, netlist: Netlist, cells: Mapping[str, Cell], tech: Technology, wires: np.ndarray
    ) -> None:
        self.netlist, self.wires, self.cells, self.tech = netlist, wires, cells, tech
        self.macros = {macro.name for macro in tech.macros}
        typical = LibraryFigures({n: c for n, c in cells.items() if n not in self.macros})
        self.nets = NetFigures(netlist, cells, wires, typical)
        self.clocks = clock_tree(netlist, cells, tech.clock_gate)[:, 0]

    @property
    def leakage_nw(self) -> float:
        kinds = self.netlist.kinds.items()
        return sum(self.cells[kind].leakage * len(found.blocks) for kind, found in kinds)

    def run(
        self, driver: Driver, inputs: np.ndarray, lessons: bool = False
    ) -> tuple[float, dict[str, dict[str, float]]]:
        """The clocks of one vector, and its pJ by block and then by cause.

        The causes are the insides of "macros", the "wires to macros", the "clock tree", the
        "clock" at its ends, "switching" for other changes that last, and "glitches" for the rest.

        Vectors follow each other with no pause, and every answer must be the model's. With
        `lessons`, each is taught with a random target.
        """
        self.simulator = simulator = GateSimulator(self.netlist, self.cells, self.tech)
        simulator.inputs["rst"][:] = 1
        for _ in range(RESET_CLOCKS):
            simulator.step()
        simulator.inputs["rst"][:] = 0
        for _ in exchange(simulator, driver.load, driver.load_answers, driver.patience(1)):
            pass
        simulator.use_delays(self.nets.delays())
        count, repeated = (
            len(inputs),
            np.resize(inputs, (len(inputs) + _FOLLOWING, inputs.shape[1])),
        )
        expected = driver.expected(repeated[: count + 1])
        answers, patience = driver.answers(expected), driver.patience(int(expected.cycles.max()))
        requests = driver.requests(repeated)
        if lessons:
            targets = random_targets(driver.design.network, repeated)
            requests = lesson_words(driver.design, repeated, targets)
            step, taught = course(driver.design, repeated[: count + 1], targets[: count + 1])
            assert taught.updated.all(), "the margin is too narrow for every lesson to move entries"
            answers = step.answers
        for received in exchange(simulator, requests, answers, patience):
            # Counting from one answer to another takes in whole vectors, however they overlap.
            if received == len(answers) // (count + 1):
                simulator.toggles[:] = simulator.glitches[:] = simulator.accesses[:] = 0
        energy: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for cause, blocks, pj in self._energy():
            for block, total in enumerate(np.bincount(blocks, pj)):
                if total:
                    energy[self.netlist.block_names[block]][cause] += float(total / count)
        clocks = float(simulator.toggles[self.clocks[0]] / 2 / count)
        return clocks, {block: dict(causes) for block, causes in energy.items()}

    def _energy(self) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        """Causes, with the blocks and the pJ of some cells.

        A cell pays for its own insides, and for charging its input pins and its part of their
        wires. A wire that leads only out of the chip is paid for by its driver.
        """
        netlist, toggles, glitches = self.netlist, self.simulator.toggles, self.simulator.glitches
        half_square, sinks = self.tech.power.voltage**2 / 2, np.zeros(netlist.nets)
        for _, _, nets in netlist.pins(self.cells, "inputs"):
            np.add.at(sinks, nets, 1)
        parts = {"inputs": self.wires / np.maximum(1, sinks), "outputs": self.wires * (sinks == 0)}
        at_macros = self._macro_nets()
        for direction, wires in parts.items():
            for kind, pin, nets in netlist.pins(self.cells, direction):
                cell, is_clock = self.cells[kind], np.isin(nets, self.clocks)
                own = self.nets.inner_energy(kind, pin)
                own += cell.capacitance(pin) * half_square * (direction == "inputs")
                # A macro's own figures have its clock pins.
                own *= ~(is_clock & (kind in self.macros))
                wire = wires[nets] * half_square
                # The buffers of a long wire count with that wire.
                carrying = wire + own * is_buffer(cell)
                is_long = at_macros[nets] & ~is_clock
                rest = own + wire - carrying * (is_clock | is_long)
                causes = {
                    "clock": toggles[nets] * rest * is_clock,
                    "clock tree": toggles[nets] * carrying * is_clock,
                    "wires to macros": toggles[nets] * carrying * is_long,
                    "switching": (toggles - glitches)[nets] * rest * ~is_clock,
                    "glitches": glitches[nets] * rest,
                }
                for cause, pj in causes.items():
                    yield cause, netlist.kinds[kind].blocks, pj.sum(axis=1)
        for (macro, block, clocks), (writes, reads) in zip(
            self.simulator.macros, self.simulator.accesses, strict=True
        ):
            pulses = toggles[clocks].mean() / 2
            pj = writes * macro.write + reads * macro.read + pulses * macro.idle
            yield "macros", np.array([block]), np.array([pj])

    def _macro_nets(self) -> np.ndarray:
        """Whether each net reaches a macro's pin, either way, through nothing but buffers."""
        netlist, sources = self.netlist, net_sources(self.netlist, self.cells)
        macros = self.macros & netlist.kinds.keys()
        pins = [nets.ravel() for kind in macros for nets in netlist.kinds[kind].pins.values()]
        return np.isin(sources, sources[np.concatenate([[LOW], *pins])])


def driver_without_sums(design: Design) -> Driver:
    """A driver that asks only for the answers, as a host would."""
    return MeshDriver(design, sums=False) if isinstance(design, MeshDesign) else driver_for(design)
