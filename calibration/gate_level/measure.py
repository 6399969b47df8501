"""The period of an exported design, and its energy for some vectors."""

from collections import Counter

import numpy as np

from codonmesh.floorplan.design import MeshDesign
from codonmesh.hdl.common.words import unpack_bits
from codonmesh.hdl.tools.cell_figures import LibraryFigures
from codonmesh.sim.driver import driver_for
from codonmesh.sim.driver.lessons import course, lesson_words, random_targets
from codonmesh.sim.driver.mesh import MeshDriver
from codonmesh.sim.simulators.interface import RESET_CLOCKS

from .netlist import add_buffers
from .simulation import GateSimulator, clock_nets

# More vectors than any design has under way.
_FOLLOWING = 256


class Bench:
    """A netlist with its buffers. `cells` has those of the library, and the macros'."""

    def __init__(self, netlist, cells, tech):
        self.netlist, self.cells, self.tech = netlist, cells, tech
        self.macros = {macro.name for macro in tech.macros}
        self.figures = LibraryFigures({n: c for n, c in cells.items() if n not in self.macros})
        self.clocks = clock_nets(netlist, tech.clock_gate)[0]
        add_buffers(netlist, cells, self.figures, self.clocks)

    @property
    def leakage_nw(self):
        kinds = self.netlist.kinds.items()
        return sum(self.cells[kind].leakage * len(found.blocks) for kind, found in kinds)

    def run(self, driver, inputs, lessons=False):
        """The clocks of one vector, and its pJ by block and then by "clock", "macros", "switching".

        Vectors follow each other with no pause, and every answer must be the model's. With
        `lessons`, each is taught with a random target.
        """
        self.simulator = simulator = GateSimulator(self.netlist, self.cells, self.tech)
        simulator.inputs["rst"][:] = 1
        for _ in range(RESET_CLOCKS):
            simulator.settle()
            simulator.tick()
        simulator.inputs["rst"][:] = 0
        for _ in _answers(simulator, driver.load, driver.load_answers, driver.patience(1)):
            pass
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
        for received in _answers(simulator, requests, answers, patience):
            # Counting from one answer to another takes in whole vectors, however they overlap.
            if received == len(answers) // (count + 1):
                simulator.toggles[:], simulator.accesses[:] = 0, 0
        energy = {}
        for (block, kind), pj in self._energy().items():
            energy.setdefault(self.netlist.block_names[block], {})[kind] = float(pj / count)
        return float(simulator.toggles[self.clocks[0]] / 2 / count), energy

    def _energy(self):
        """A cell pays for its own insides, and for charging its input pins and their wires."""
        netlist, wire, slew = self.netlist, self.figures.short_wire, self.figures.slew
        toggles, loads, total = self.simulator.toggles, np.zeros(netlist.nets), Counter()
        for kind, pin, nets in netlist.pins(self.cells, "inputs"):
            np.add.at(loads, nets, self.cells[kind].capacitance(pin) + wire)
        for direction in ("inputs", "outputs"):
            for kind, pin, nets in netlist.pins(self.cells, direction):
                cell, is_clock = self.cells[kind], np.isin(nets[:, 0], self.clocks)
                if is_clock.any() and kind in self.macros:
                    continue
                if direction == "inputs":
                    charge = (cell.capacitance(pin) + wire) * cell.voltage**2 / 2
                    each = charge + cell.toggle_energy(pin, slew)
                else:
                    each = cell.toggle_energy(pin, slew, loads[nets])
                spent = (toggles[nets] * each).sum(axis=1)
                for name, chosen in (("clock", is_clock), ("switching", ~is_clock)):
                    sums = np.bincount(netlist.kinds[kind].blocks, spent * chosen)
                    total.update({(block, name): pj for block, pj in enumerate(sums) if pj})
        clocks = toggles[self.clocks[0]] / 2
        for (macro, block), (writes, reads) in zip(
            self.simulator.macros, self.simulator.accesses, strict=True
        ):
            total[block, "macros"] += (
                writes * macro.write + reads * macro.read + clocks * macro.idle
            )
        return total


def _answers(simulator, requests, answers, patience):
    """Offer the requests until all answers have come. Gives their number after each of them."""
    pins, sent, received, silent = simulator.inputs, 0, 0, 0
    given, wanted = unpack_bits(requests.data), unpack_bits(answers.data)
    is_plain = "m_axis_tready" not in pins
    if not is_plain:
        pins["m_axis_tready"][:] = 1
    while received < len(answers):
        pins["s_axis_tvalid"][:] = offered = sent < len(requests)
        if offered:
            pins["s_axis_tdata"][:] = given[sent, : len(pins["s_axis_tdata"])]
        if offered and not is_plain:
            pins["s_axis_tlast"][:] = requests.last[sent]
        simulator.settle()
        taken = offered and (is_plain or simulator.output("s_axis_tready")[0])
        answered = simulator.output("m_axis_tvalid")[0]
        if answered:
            word = simulator.output("m_axis_tdata")
            assert (word == wanted[received, : len(word)]).all(), f"answer word {received} is wrong"
        simulator.tick()
        sent, received = sent + taken, received + answered
        silent = 0 if answered or taken else silent + 1
        assert silent <= patience, "the netlist hangs"
        if answered:
            yield received


def driver_without_sums(design):
    """A driver that asks only for the answers, as a host would."""
    return MeshDriver(design, sums=False) if isinstance(design, MeshDesign) else driver_for(design)
