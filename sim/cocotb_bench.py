"""A driver and a scoreboard for your own cocotb testbench. `examples/own_testbench.py` uses both.

They need only the signals `clk`, `rst`, `s_axis_*` and `m_axis_*`, so `dut` may be your wrapper.
"""

from typing import Any

from numpy.typing import ArrayLike

from codonmesh.floorplan.design import Design
from codonmesh.hdl.common.words import Words
from codonmesh.model.evaluate import Result, evaluate
from codonmesh.model.network import Network
from codonmesh.model.support.words import counted
from codonmesh.sim.compare import first_difference, load_fault
from codonmesh.sim.driver import driver_for
from codonmesh.sim.jobs import Host
from codonmesh.sim.simulators.cocotb_host import exchange, reset


class ChipDriver:
    """Drives a design's two streams. The clock is yours. A hang or an X fails the test.

    The host idles in the fraction `idle` of clocks, and holds the output back in the fraction
    `stall`.
    """

    def __init__(
        self, dut: Any, design: Design, *, idle: float = 0.0, stall: float = 0.0, seed: int = 0
    ) -> None:
        self._dut, self._network = dut, design.network
        self._host = Host(driver_for(design), idle, stall, seed)

    async def reset(self) -> None:
        """After a reset, a mesh needs `load` again."""
        await reset(self._dut)

    async def load(self) -> None:
        """Put the network into a mesh. A direct design has nothing to load."""
        driver = self._host.driver
        answers = await self._exchange(driver.load, len(driver.load_answers))
        if fault := load_fault(driver, answers):
            raise AssertionError(fault)

    async def run(self, inputs: ArrayLike) -> Result:
        """The bits, sums and cycles that the RTL gives for `inputs` (vectors, inputs).

        Hardware with `features` takes the words that `FixedPoint.encode` gives. The scoreboard
        needs their `FixedPoint.input_bits`.
        """
        driver = self._host.driver
        bits = driver.checked(inputs)
        answers = await self._exchange(driver.requests(bits), len(bits) * len(driver.timed))
        result = driver.result(answers)
        if answers.to_hex() != driver.answers(result).to_hex():
            raise AssertionError("a status or the framing of the RTL's answer is wrong")
        return result

    async def _exchange(self, words: Words, answers: int) -> Words:
        job = self._host.job(words, answers, self._network.cycles, load=False)
        reply = await exchange(self._dut, job)
        if reply.fault or len(reply.words) != answers:
            raise AssertionError(reply.fault or "the RTL sent more words than were asked for")
        return reply.words


class Scoreboard:
    """Compares results with the model, and counts the `vectors` that have passed."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self.vectors = 0

    def check(self, inputs: ArrayLike, result: Result) -> None:
        """Fail the test unless `result` is what the model gives for `inputs`."""
        expected = evaluate(self._network, inputs)
        if len(result.cycles) != len(expected.cycles):
            vectors = counted(len(expected.cycles), "vector")
            raise AssertionError(f"{counted(len(result.cycles), 'result')} for {vectors}")
        for vector in range(len(expected.cycles)):
            if difference := first_difference(vector, result, expected):
                raise AssertionError(f"vector {self.vectors}: {difference}")
            self.vectors += 1
