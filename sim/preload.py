"""Putting a large load image straight into the simulator's memories, and proving that to be sound.

The port takes a word a clock, so loading can take thousands of times as long as a vector. Here the
port still gets every command, but of the tables, taps and biases only the first row. The direct
load leaves that row wrong, so a memory that the port fails to reach shows in the results.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from codonmesh.floorplan.mesh.chip import Chip
from codonmesh.hdl.common.words import Words, chunks
from codonmesh.hdl.image import addressed, check_undamaged, committed
from codonmesh.hdl.mesh.protocol import Opcode, Target
from codonmesh.model.support.limits import Limit
from codonmesh.sim.driver import Driver
from codonmesh.sim.simulators import SIMULATORS
from codonmesh.sim.simulators.interface import Simulator

# A longer image is loaded directly, if the simulator can reach the memories.
LARGE_IMAGE_WORDS = 1 << 20
PORT_WORDS = Limit("the number of words that a simulation loads through the port", 140_000_000, 0)
_SAMPLED_PNS = 2
_PATH = re.compile(r"row(\d+)\.tile(\d+)\.pn\.lanes\.element(\d+)\.(tables|taps|biases)(\d+)\.")


@dataclass(frozen=True, eq=False)
class Preload:
    """The rows of the `memories`, by their paths, and the image that is left for the `port`.

    `sample` is an image with all the words of the PNs `proved`, which fill the memories `sampled`.
    """

    memories: Mapping[str, np.ndarray]
    port: Words
    proved: list[tuple[int, int]]
    sample: Words
    sampled: list[str]

    @property
    def writes(self) -> list[tuple[str, np.ndarray]]:
        """The `memories` for a job, and then the first row of each inverted."""
        whole = list(self.memories.items())
        return whole + [(path, ~rows[:1]) for path, rows in whole]

    def fault(self, loaded: Mapping[str, np.ndarray]) -> str | None:
        """Where the memories that the port has `loaded` with the sample differ from the rows."""
        for path in self.sampled:
            rows = self.memories[path]
            if (wrong := (loaded[path][: len(rows)] != rows).any(axis=1)).any():
                return f"the port loads row {wrong.argmax():,} of {path} unlike the direct load"
        return None


def check_loadable(driver: Driver, simulator: str) -> None:
    """Before a long build: only the default simulator can spare the port."""
    if simulator != SIMULATORS[0]:
        PORT_WORDS.check(len(driver.load), f"`simulator` {simulator}")


def preload_for(
    driver: Driver, simulator: Simulator, seed: int, *, always: bool = False
) -> Preload | None:
    """How to load the driver's image directly, unless the port is quick enough or the only way.

    The sample is the PN furthest from the host port, and others that the `seed` chooses.
    With `always`, the port never counts as quick enough.
    """
    image, chip = driver.load, driver.design.options.chip
    if not chip or (len(image) <= LARGE_IMAGE_WORDS and not always):
        return None
    reachable = dict(_lane_memories(chip, simulator.memories()))
    ends = np.flatnonzero(image.last) + 1
    begin, *writes, _ = (image[slice(*bounds)] for bounds in pairwise([0, *ends]))
    held: dict[tuple[int, int], dict[str, Words]] = {}
    memories, shortened = {}, []
    for write in writes:
        pn, path, row = reachable.get(int(write.data[0, 0]), (None, "", 0))
        if pn and len(write) > 1 and (len(write) - 1) % row == 0:
            memories[path] = write.data[1:].reshape(-1, row)
            held.setdefault(pn, {})[path] = write
            write = Words.packet(write.data[: 1 + row])
        shortened.append(write)
    if len(held) <= _SAMPLED_PNS:
        PORT_WORDS.check(len(image))
        return None
    check_undamaged(image)
    *others, furthest = sorted(held, key=sum)
    chosen = np.random.default_rng(seed).choice(len(others), _SAMPLED_PNS - 1, replace=False)
    proved = [*(others[index] for index in chosen), furthest]
    sample = {path: write for pn in proved for path, write in held[pn].items()}
    port, whole = committed(begin, shortened), committed(begin, sample.values())
    return Preload(memories, port, proved, whole, list(sample))


def _lane_memories(
    chip: Chip, reachable: Mapping[str, tuple[int, int]]
) -> Iterator[tuple[int, tuple[tuple[int, int], str, int]]]:
    """The first word of each WRITE to a lane's memory, with its PN, its path and words to a row."""
    for path, size in reachable.items():
        if found := _PATH.search(path):
            name, (y, x, element, number) = found[4], map(int, found.group(1, 2, 3, 5))
            memory, copy = chip.lane_memories[name], element * chip.copies(name) // chip.elements
            # A memory module of the user's may hold its rows in another shape.
            if size == (max(2, memory.depth), memory.width):
                pn, target = y * chip.width + x, Target[name.upper()]
                write = addressed(chip, Opcode.WRITE, pn, target, copy + number).item()
                yield write, ((x, y), path, chunks(memory.width))
