"""The words that teach a mesh and read its tables back, and the answers that the model expects."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from codonmesh.floorplan.design import MeshDesign
from codonmesh.floorplan.mesh.learning import as_stored, takes_patterns
from codonmesh.floorplan.placement import HOST
from codonmesh.hdl.common.words import Words, pack, pack_bits
from codonmesh.hdl.image import addressed, command, memory_contents
from codonmesh.hdl.learning import identity, table_dumps
from codonmesh.hdl.mesh.protocol import STATUS, Code, Opcode, Target
from codonmesh.model.evaluate import Result, evaluate
from codonmesh.model.learning.rule import Taught, learning_of, teach
from codonmesh.model.network import Network
from codonmesh.sim.driver.interface import Driver
from codonmesh.sim.driver.steps import Step

_MOST_CHECKED_ROWS = 16


def status(opcode: Opcode, code: Code = Code.OK, cycles: np.ndarray | int = 0) -> Words:
    """A packet of one status, or one for each of `cycles`."""
    words = pack(STATUS, {"opcode": opcode, "code": code, "cycles": cycles}).reshape(-1, 1)
    return Words(words, np.ones(len(words), bool))


def lesson_words(design: MeshDesign, inputs: np.ndarray, targets: np.ndarray) -> Words:
    """A LEARN for each of the checked `inputs`, with its class or its pattern."""
    layout = design.layout
    wanted = packed(targets, layout.output_order) if takes_patterns(design.network) else targets
    commands = np.broadcast_to(command(Opcode.LEARN), (len(inputs), 1))
    words = np.column_stack(
        [commands, packed(inputs, layout.input_order), wanted.astype(np.uint32)]
    )
    return Words(words.reshape(-1, 1), np.tile(Words.packet(words[0]).last, len(words)))


def packed(bits: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Words (vectors, words) that carry `bits` in this `order`, with 0 where it says -1."""
    return pack_bits(np.pad(bits, ((0, 0), (0, 1)))[:, order.ravel()])


def dump(design: MeshDesign, pn: int, target: Target, copy: int, rows: int) -> Words:
    """The command that reads the first `rows` of a memory."""
    word = addressed(design.chip, Opcode.DUMP, pn, target)
    return Words.packet(word + (copy << 16), rows)


def dumped(words: np.ndarray | int) -> Words:
    """The answer to a DUMP that gives these words."""
    return Words.packet(words, status(Opcode.DUMP).data)


def resume(design: MeshDesign) -> Step:
    words = Words.packet(command(Opcode.RESUME), identity(design))
    return Step("the answer to RESUME", words, status(Opcode.RESUME))


def with_network(design: MeshDesign, network: Network) -> MeshDesign:
    """The design once it has learnt to be this network."""
    return replace(
        design, layout=replace(design.layout, network=as_stored(network, design.options))
    )


def read_back(design: MeshDesign) -> list[Step]:
    """The steps that read a design's tables, each of `table_dumps`, and its count of lessons."""
    steps, dumps = [], table_dumps(design)
    for pn, lane, rows in dumps:
        if not lane:
            contents = memory_contents(design, pn)
            tables = [words for target, _, words in contents if target == Target.TABLES]
        y, x = divmod(pn, design.chip.width)
        what = f"what lane {lane} of PN ({x}, {y}) reads back of its tables"
        steps.append(Step(what, dump(design, pn, Target.TABLES, lane, rows), dumped(tables[lane])))
    count = dumped(learning_of(design.network).lessons & 0xFFFF_FFFF)
    return [*steps, Step("the count of lessons", dump(design, HOST, Target.LESSONS, 0, 1), count)]


class Course(NamedTuple):
    """Some lessons as one `step`, and what the model was `taught` by them."""

    step: Step
    taught: Taught


def course(
    design: MeshDesign, inputs: np.ndarray, targets: np.ndarray, asker: Driver | None = None
) -> Course:
    """Teach the design these lessons. An `asker` runs each row as a vector first."""
    taught = teach(design.network, inputs, targets)
    requests = lesson_words(design, inputs, targets)
    answers = status(Opcode.LEARN, cycles=taught.updated)
    if asker:
        before = taught.before
        if design.network.cycles > 1:
            before = _asked(design.network, inputs, targets)
        requests = _in_turn(asker.requests(inputs), requests, len(inputs))
        answers = _in_turn(asker.answers(before), answers, len(inputs))
    what = "an answer to a lesson" + ", or to the vector before it," * bool(asker)
    return Course(Step(what, requests, answers), taught)


def _asked(network: Network, inputs: np.ndarray, targets: np.ndarray) -> Result:
    """What each row gives as a vector, which may take more cycles than its lesson."""
    results = []
    for row, target in zip(inputs[:, None], targets[:, None], strict=True):
        results.append(vars(evaluate(network, row)).values())
        network = teach(network, row, target).network
    return Result(*map(np.concatenate, zip(*results, strict=True)))


def _in_turn(first: Words, second: Words, count: int) -> Words:
    """An equal part of the `first` words, then one of the `second`, so many times."""
    data, last = (
        np.hstack([getattr(words, name).reshape(count, -1) for words in (first, second)])
        for name in ("data", "last")
    )
    return Words(data.reshape(-1, 1), last.ravel())


def random_targets(network: Network, inputs: np.ndarray, seed: int = 0) -> np.ndarray:
    """Targets for a design's network, in turn another answer than its own, and its own."""
    rng, bits = np.random.default_rng(seed), evaluate(replace(network, cycles=1), inputs).bits
    other = np.arange(len(inputs)) % 2 == 0
    if takes_patterns(network):
        return bits ^ other[:, None] & (rng.random(bits.shape) < 0.5)
    shifts = rng.integers(1, network.outputs, size=len(inputs))
    return (bits.argmax(axis=1) + other * shifts) % network.outputs


def checked_lessons(vectors: int) -> int:
    """How many lessons a check of so many vectors teaches. They take about as long as those."""
    return 2 * min(_MOST_CHECKED_ROWS, -(-vectors // 4))


def learning_check(driver: Driver, inputs: np.ndarray) -> list[Step]:
    """If the chip learns: lessons on some `inputs`, with vectors and without, then its tables."""
    if not isinstance(design := driver.design, MeshDesign) or not design.chip.learning:
        return []
    inputs = inputs[: checked_lessons(len(inputs)) // 2]
    first = course(design, inputs, random_targets(design.network, inputs), driver)
    later = with_network(design, first.taught.network)
    targets = random_targets(later.network, inputs, seed=1)
    second = course(later, inputs, targets)
    cut_short = Words.packet(lesson_words(design, inputs[:1], targets[:1]).data[:-1])
    refused = [(cut_short, Code.WRONG_LENGTH)]
    if not takes_patterns(design.network):
        refused.append((Words.packet(cut_short.data, design.network.outputs), Code.NO_SUCH_CLASS))
    return [
        first.step,
        *(
            Step("the refusal of a lesson", words, status(Opcode.LEARN, code))
            for words, code in refused
        ),
        resume(design),
        second.step,
        *read_back(with_network(design, second.taught.network)),
    ]
