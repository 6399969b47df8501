"""The plain Verilog testbench that ships with every export, and needs no Python."""

import numpy as np

from codonmesh.floorplan.design import Design
from codonmesh.floorplan.mesh.chip import WORD
from codonmesh.hdl.common.heading import finished
from codonmesh.hdl.common.names import module_name
from codonmesh.hdl.common.templates import render
from codonmesh.hdl.common.words import Words, chunks
from codonmesh.hdl.datasheet import testbench_commands
from codonmesh.hdl.verilog import Rtl
from codonmesh.model.files import Content, Streamed
from codonmesh.model.metadata import metadata_of
from codonmesh.sim.budget import Budget
from codonmesh.sim.driver import Driver
from codonmesh.sim.driver.lessons import learning_check
from codonmesh.sim.ports import adapter_of
from codonmesh.sim.simulators import SPEEDS
from codonmesh.sim.simulators.interface import LINGER_CLOCKS, RESET_CLOCKS
from codonmesh.sim.stimulus import default_vectors, noisy_patterns

FILES = {
    "load": "load.hex",
    "bench": "tb/testbench.v",
    "requests": "tb/requests.hex",
    "answers": "tb/answers.hex",
}
# The host leaves a clock unused one time in four, so this many in a row never happen.
_LONGEST_PAUSE = 64
_SECONDS = 30.0
TESTBENCH_VECTORS = 8


def bench_vectors(design: Design, seed: int) -> np.ndarray:
    """Any noisy patterns of a memory, then vectors that cover the tables."""
    network = design.network
    if not len(probes := noisy_patterns(network, TESTBENCH_VECTORS, seed)):
        return default_vectors(network, None, TESTBENCH_VECTORS, seed, fixed=design.fixed_point)
    # Each vector runs a cycle at least, so choosing more than Icarus could ever run is waste.
    cycles = int(_SECONDS / (SPEEDS["icarus"].codon * network.lookups))
    count = min(TESTBENCH_VECTORS, max(0, cycles - len(probes)))
    return np.vstack([probes[: max(1, cycles)], default_vectors(network, None, count, seed)])


def testbench_files(rtl: Rtl, driver: Driver, inputs: np.ndarray) -> dict[str, Content]:
    """The testbench and the files that it reads, the load image among them.

    It runs as many of `inputs` as Icarus can in reasonable time. If some would run very long, it
    first loads the image again, with fewer cycles. A chip that learns then gets lessons.
    """
    brief, inputs = Budget(driver, "icarus", _SECONDS).trim(inputs)
    expected, again = brief.expected(inputs), brief is not driver
    lessons = learning_check(brief, inputs)
    requests = Words.join(
        [
            *[brief.load] * again,
            *(each.requests(inputs) for each in brief.passes),
            *(step.requests for step in lessons),
        ]
    )
    answers = Words.join(
        [
            driver.load_answers,
            *[brief.load_answers] * again,
            *(each.answers(expected) for each in brief.passes),
            *(step.answers for step in lessons),
        ]
    )
    adapter, memory = adapter_of(rtl.ports), metadata_of(driver.design.network).memory
    pause = _LONGEST_PAUSE * adapter.waits_per_beat()
    patience = driver.patience(int(expected.cycles.max())) + pause
    bench = render(
        __package__,
        "testbench.v.j2",
        commands=testbench_commands(rtl.top),
        top=rtl.top,
        adapter=adapter,
        dut=adapter.top(rtl.top),
        name=module_name("testbench", rtl.top),
        ports=rtl.ports,
        in_last=WORD * chunks(rtl.ports.in_bits),
        out_last=WORD * chunks(rtl.ports.out_bits),
        files=FILES,
        recalled=memory.recalled(inputs, expected.bits).tolist() if memory else [],
        load=len(driver.load),
        requests=len(requests),
        answers=len(answers),
        patience=adapter.patience(patience),
        reset_clocks=RESET_CLOCKS,
        linger_clocks=LINGER_CLOCKS,
    )
    streams = {"load": driver.load, "requests": requests, "answers": answers}
    texts: dict[str, Content] = {
        FILES[name]: Streamed(words.hex_blocks) for name, words in streams.items() if len(words)
    }
    if adapter.module:
        texts[f"tb/{adapter.top(rtl.top)}.v"] = adapter.verilog(rtl.top).encode()
    return texts | {FILES["bench"]: finished(bench).encode()}
