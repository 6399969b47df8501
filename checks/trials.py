"""Random networks on random chips. One seed fixes the design, the vectors and the host's pauses."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields, replace
from functools import cache

import numpy as np

from checks.samples import random_classifier, random_network
from codonmesh.floorplan.cost.mesh_memories import arrangements
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.cost.technology_file import load_technology
from codonmesh.floorplan.design import Design, MeshDesign, fit, fit_placed
from codonmesh.floorplan.mesh.chip import WORD, Chip
from codonmesh.floorplan.mesh.organisation import Organisation
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.placement import Placement, place
from codonmesh.hdl.asic.memories import macros_in, stand_ins, with_macros
from codonmesh.hdl.verilog import Rtl, generate
from codonmesh.model.learning.rule import with_tables
from codonmesh.model.learning.settings import Learning
from codonmesh.model.network import Network
from codonmesh.sim.driver.lessons import random_targets
from codonmesh.sim.simulate import simulate_design
from codonmesh.sim.teaching import teach_rtl

_DIRECT_FRACTION = 0.4
_REPEATS = 4
_SHRINK = 32
_SMALL_MESHES = [(1, 1), (1, 1), (1, 2), (1, 2), (1, 3), (1, 5), (2, 2), (2, 3), (3, 3)]


@dataclass(frozen=True, eq=False)
class Trial:
    """`designs` that share one chip, each with its `inputs`."""

    seed: int
    designs: Sequence[Design]
    inputs: Sequence[np.ndarray]
    idle: float
    stall: float

    def fault(self, simulator: str, tech: Technology | None = None) -> str | None:
        """Run the trial, and say what is first wrong with its results or its traffic.

        The Verilog for a technology has clock gates, and the memories that it would be priced with.
        """
        first = self.designs[0]
        rtl = generate(first, tech=tech)
        if tech and isinstance(first, MeshDesign):
            built = arrangements(first.chip, tech).values()
            rtl = with_macros(rtl, built)
            rtl = replace(rtl, files={**rtl.files, "macros.v": stand_ins(macros_in(built))})
        for number, (design, inputs) in enumerate(zip(self.designs, self.inputs, strict=True)):
            run = simulate_design(
                design,
                inputs,
                simulator=simulator,
                rtl=rtl,
                idle=self.idle,
                stall=self.stall,
                seed=self.seed + number,
            )
            if run.fault:
                return f"network {number}: {run.fault}"
            if run.predicted_traffic and (run.traffic != run.predicted_traffic.links).any():
                return f"network {number}: the links did not carry the predicted words"
            if design.options.learning and (fault := self._taught(design, inputs, simulator, rtl)):
                return f"network {number}: {fault}"
        return None

    def _taught(self, design: Design, inputs: np.ndarray, simulator: str, rtl: Rtl) -> str | None:
        """Teach each row several times over, so that entries saturate and lessons agree."""
        rows = np.tile(inputs, (_REPEATS, 1))
        targets = np.tile(random_targets(design.network, inputs, self.seed).T, _REPEATS).T
        host = {"idle": self.idle, "stall": self.stall, "seed": self.seed}
        run = teach_rtl(design, rows, targets, simulator=simulator, rtl=rtl, **host)
        return run.fault or (f"{run.mismatches} entries differ" if run.mismatches else None)


@cache
def with_tiny_macros(name: str) -> Technology:
    """A technology whose macros are so small that any chip has banks, slices and folded rows."""
    tech = load_technology(name)
    macros = (
        replace(
            macro,
            rows=max(2, macro.rows // _SHRINK),
            width=macro.width / _SHRINK,
            read=macro.read / 4,
        )
        for macro in tech.macros
    )
    return replace(tech, macros=tuple(macros), halo=0)


def small_trial(seed: int, learning: bool = False) -> Trial:
    """One network on a chip of either style, small enough for Icarus, or on a mesh that learns."""
    rng = np.random.default_rng(seed)
    network = _network(rng, int(rng.choice([3, 8, 16, 40])), int(rng.choice([2, 3, 3, 5])))
    if rng.random() < _DIRECT_FRACTION and not learning:
        return _trial(seed, [_wired(network, rng)], 12, rng)
    width, height = rng.permutation(rng.choice(_SMALL_MESHES)).tolist()
    lanes = int(rng.choice([1, 1, 1, 2, 2, 3, 4] + [5, 8, 11, WORD] * (width * height <= 2)))
    return _trial(seed, _on_one_mesh([network], width, height, lanes, rng, learning), 3, rng)


def large_trial(seed: int, networks: int, learning: bool = False) -> Trial:
    """Larger networks that share a mesh of up to 7×7, and so the cost of compiling it."""
    rng = np.random.default_rng(seed)
    drawn = [_network(rng, int(rng.choice([10, 100, 300]))) for _ in range(networks)]
    width, height = rng.integers(1, 8, 2).tolist()
    designs = _on_one_mesh(drawn, width, height, int(rng.choice([1, 1, 2, 3, 5])), rng, learning)
    return _trial(seed, designs, 8, rng)


def _network(rng: np.random.Generator, *sizes: int) -> Network:
    return (random_classifier if rng.random() < 0.3 else random_network)(rng, *sizes)


def ready(network: Network, rng: np.random.Generator) -> Network:
    """With random settings for learning, and a last level whose entries are cut to fit them."""
    bits, last = int(rng.choice([1, 2, 2, 3, 3, 4, 5, 8, 11, 16])), network.levels[-1]
    margin = int(rng.choice([0, 1, rng.integers(last.codons << bits), rng.integers(1 << 24)]))
    lessons = max(0, (1 << int(rng.choice([0, 8, 16, 24, 32]))) - int(rng.integers(9)))
    every, seed = int(rng.choice([1, 1, 2, 3, 7])), int(rng.integers(1 << 32))
    learning = Learning(bits, min(margin, (1 << 24) - 1), every, seed, lessons)
    last = replace(last, bias=last.bias.astype(np.int64).clip(-1 << 29, 1 << 29))
    network = replace(network, levels=[*network.levels[:-1], last])
    return with_tables(network, last.tables.astype(np.int64).clip(*learning.entry_range), learning)


def _wired(network: Network, rng: np.random.Generator) -> Design:
    """With any of the options that suit the network."""
    streams, last = fit(network, ChipOptions(direct=True)).streaming, network.levels[-1]
    options = {"latency": int(rng.integers(1, 9)) + 2 * network.cycles * (not streams)}
    options |= {"port": "plain"} if streams else {}
    options |= {"outputs": "class"} if last.winners == 1 < last.pool == last.cns else {}
    some = {name: value for name, value in options.items() if rng.random() < 0.5}
    return fit(network, ChipOptions(direct=True, **some))


def _organisation(lanes: int, rng: np.random.Generator) -> Organisation:
    """Whether or not it suits the network. One in four is a chip of format 1."""
    if rng.random() < 0.25:
        return Organisation(lanes)
    bank = int(rng.choice([1, 2, 3, 4, 5, 8] + [10, 16, WORD] * (lanes <= 4)))
    splits = [n for n in range(1, lanes + 1) if lanes % n == 0 and lanes // n * bank <= WORD]
    buffers, adds = int(rng.choice([1, 2, 2])), bool(rng.random() < 0.8)
    return Organisation(lanes, bank, int(rng.choice(splits)), buffers, adds)


def _trial(seed: int, designs: Sequence[Design], vectors: int, rng: np.random.Generator) -> Trial:
    inputs = [rng.integers(2, size=(vectors, design.network.inputs)) for design in designs]
    idle, stall = rng.choice([0, 0, 0.2, 0.6], 2).tolist()
    return Trial(seed, designs, inputs, idle, stall)


def _on_one_mesh(
    networks: list[Network],
    width: int,
    height: int,
    lanes: int,
    rng: np.random.Generator,
    learning: bool = False,
) -> list[MeshDesign]:
    """At times the chip has dead PNs or room to spare, or a network's CNs are strewn at random."""
    pns = width * height
    dead = rng.permutation(pns)[: rng.integers(pns) if rng.random() < 0.25 else 0].tolist()
    options = ChipOptions(
        (width, height),
        lanes,
        dead=tuple((pn % width, pn // width) for pn in dead),
        learning=learning,
    )
    designs, organisation = [], _organisation(lanes, rng)
    for network in (ready(each, rng) if learning else each for each in networks):
        if rng.random() < 0.4:
            live, sizes = np.setdiff1d(range(pns), dead), [level.cns for level in network.levels]
            strewn = tuple(rng.choice(live, size) for size in sizes)
            placement = Placement(width, height, strewn, tuple(map(rng.permutation, sizes)))
        else:
            placement = place(network, (width, height), organisation, options.dead)
        designs.append(fit_placed(network, placement, options, organisation=organisation))
    chip = Chip(*np.max([astuple(design.chip) for design in designs], axis=0).tolist())
    chip = _roomier(chip, rng) if rng.random() < 0.4 else chip
    return [replace(design, chip=chip) for design in designs]


def _roomier(chip: Chip, rng: np.random.Generator) -> Chip:
    """Some sizes grow a little, or up to a power of two, where address widths change."""
    grown, learning = {}, ("learning",) if chip.learning else ("learning", "labels")
    for item in fields(chip):
        value = getattr(chip, item.name)
        if item.name not in ("width", "height", "lanes", "bank", "split", "buffers", *learning):
            choices = [value, value + 1, 1 << (value - 1).bit_length()]
            grown[item.name] = min(int(rng.choice(choices)), item.metadata["limit"].most)
    return replace(chip, **grown)
