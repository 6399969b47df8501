"""The directed checks of a mesh that learns, as in `mesh_checks`. They need `with_timed_reset`."""

from dataclasses import replace
from functools import cache, partial
from itertools import product

import numpy as np

from checks import mesh_checks
from checks.mesh_checks import (
    all_of,
    drawn_designs,
    driver_of,
    level,
    strewn,
    vector_check,
    vectors,
)
from checks.timed_reset import cut_off
from codonmesh.floorplan.design import fit, fit_placed
from codonmesh.floorplan.mesh import timing
from codonmesh.floorplan.mesh.clocks import lesson_clocks
from codonmesh.floorplan.mesh.learning import takes_patterns
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.placement import HOST
from codonmesh.floorplan.workload import Workload
from codonmesh.hdl.common.words import Words, pack_bits
from codonmesh.hdl.image import addressed, command, committed, empty_sum
from codonmesh.hdl.learning import dumped_tables, identity, stored_memories
from codonmesh.hdl.mesh.protocol import ACTIVITY, Code, Opcode, Target
from codonmesh.model.evaluate import evaluate
from codonmesh.model.learning.rule import learning_of, teach, with_tables
from codonmesh.model.learning.settings import Learning
from codonmesh.model.network import Level, Network
from codonmesh.sim.driver.lessons import (
    course,
    dump,
    dumped,
    learning_check,
    lesson_words,
    random_targets,
    read_back,
    resume,
    status,
    with_network,
)
from codonmesh.sim.driver.steps import Step, run_steps
from codonmesh.sim.jobs import Host

KINDS = ("distributed", "classes", "patterns")


def learning_chip(plain=False):
    built = mesh_checks.chip() if plain else mesh_checks.wide_chip()
    return replace(built, learning=1, labels=511)


def drawn_design(rng, built, kind, size):
    """A last level of about `size` CNs, with random settings, after up to two other levels."""
    inputs = reach = int(rng.choice([5, 40, 200]))
    levels, bits = [], int(rng.choice([1, 2, 3, 4, 4]))
    for cns in rng.choice([7, 50, 400, 1100], rng.integers(3) * (size > 9)).tolist():
        levels.append(level(rng, cns, reach, *rng.integers(1, [4, 5]), magnitude=4))
        reach += cns
    cns, most = max(2, int(size * rng.uniform(0.6, 1))), 15 * built.split
    rest = {"winners": 1}
    if kind == "distributed":
        most, bits = rng.choice([(most, bits), (15 * built.lanes * built.pns, 1), (120, 2)])
    elif kind == "patterns":
        rest = {"winners": int(rng.choice([0, 0, 2]))} if cns < 500 else {}
        if not levels and cns < 500 and rng.random() < 0.6:
            inputs, reach, rest["preload"] = cns, 2 * cns, True
    codons, order = rng.integers(1, [most + 1, 5]).tolist()
    groups = int(rng.choice([1, cns, *(n for n in (2, 3, cns // 2) if cns % n == 0)]))
    made = level(rng, cns, reach, codons, order, groups, 1 << int(bits) - 1)
    # Biases as far out as the sums allow reach the top bits of every comparison.
    room = max(1, 255 - (codons << int(bits) - 1))
    bias = rng.integers(-room, room) * rng.choice([0, 1]) + rng.integers(-1, 2, cns)
    bias = rng.integers(-room, room, cns) if rng.random() < 0.25 else bias
    last = Level(made.taps, made.tables, bias, **rest)
    network = Network(inputs, [*levels, last], 1 + last.preload)
    margin = int(rng.choice([0, 1, 2, rng.integers(20), rng.integers(600)]))
    every = int(rng.choice([1, 1, 2, 3, 5, rng.integers(1, 257)]))
    lessons = (1 << int(rng.integers(1, 5)) * 8) - int(rng.integers(12))
    lessons = int(rng.choice([lessons, rng.integers(1 << 32)]))
    learning = Learning(int(bits), margin, every, int(rng.integers(1 << 32)), lessons)
    network, options = with_tables(network, last.tables, learning), ChipOptions(chip=built)
    if kind == "distributed" or (kind == "patterns" and rng.random() < 0.5):
        return fit(network, options)
    return fit_placed(network, strewn(network, rng), options)


@cache
def designs(built, kind, size, count):
    """So many designs of one of the `KINDS` that fit the chip."""
    return drawn_designs(count, partial(_of_kind, built=built, kind=kind, size=size))


def _of_kind(rng, built, kind, size):
    while True:
        design = drawn_design(rng, built, kind, size)
        if design.layout.is_distributed(-1) == (kind == "distributed"):
            return design


def steps_check(design, steps, idle=0.0, stall=0.0, seed=0):
    host = Host(driver_of(design), idle, stall, seed)
    return lambda simulator: run_steps(host.exchange(simulator), host.driver, steps).fault


def lessons(design, count, seed=0):
    """Rows that come again and again, so that entries saturate and margins are met."""
    rows = vectors(design.network, 1 + count // 6, seed)
    turns = np.random.default_rng(seed).integers(len(rows), size=count)
    return rows[turns], random_targets(design.network, rows, seed)[turns]


def course_check(design, seed):
    """Lessons back to back, lessons among vectors that do not wait, and all that `sim` checks."""
    driver, (rows, targets) = driver_of(design), lessons(design, 36, seed)
    first = course(design, rows[:24], targets[:24])
    later = with_network(design, first.taught.network)
    second = course(later, rows[24:], targets[24:], driver.back_to_back or driver)
    requests = first.step.requests
    if takes_patterns(design.network):
        # Bits that belong to no CN may be anything.
        spare = pack_bits(design.layout.output_order.ravel() < 0)
        requests.data.reshape(24, -1)[:, -len(spare) :] |= spare
    steps = [first.step, second.step, *read_back(with_network(design, second.taught.network))]
    return steps_check(design, steps, 0.3 * (seed % 3 == 1), 0.9 * (seed % 4 == 2), seed)


def refusal(opcode, code, *words):
    return Step(f"the answer {code.name}", Words.packet(*words), status(opcode, code))


def misuse(design, other):
    """Every wrong command gets its status, and leaves the tables and the count as they were."""
    rows, targets = lessons(design, 1)
    lesson, name = lesson_words(design, rows, targets).data[:, 0], identity(design)
    chip, pn = design.chip, next(iter(design.layout.nodes))
    learn, again = partial(refusal, Opcode.LEARN), partial(refusal, Opcode.RESUME)
    read = partial(refusal, Opcode.DUMP)
    steps = [learn(Code.WRONG_LENGTH, lesson[:stop]) for stop in range(1, len(lesson))]
    steps += [learn(Code.WRONG_LENGTH, lesson, [0] * more) for more in (1, 3)]
    steps += [learn(Code.UNKNOWN_COMMAND, lesson[0] | 1 << n, lesson[1:]) for n in range(28)]
    if not takes_patterns(design.network):
        classes = design.network.outputs
        for wrong in (classes, classes + 1, *(1 << n for n in range(classes.bit_length(), 32))):
            steps.append(learn(Code.NO_SUCH_CLASS, lesson[:-1], wrong))
    word = command(Opcode.RESUME)
    steps += [again(Code.NOT_LOADED, word, name ^ 1 << bit) for bit in range(32)]
    steps += [again(Code.WRONG_LENGTH, word), again(Code.WRONG_LENGTH, word, name, name)]
    known = {(each.in_host, each.target) for each in stored_memories(chip)}
    known |= {(True, Target.LESSONS), (False, Target.STATE + 1)}
    for place, target in product((HOST, pn), range(16)):
        word = addressed(chip, Opcode.DUMP, place, target)
        if (place == HOST, target) in known:
            steps += [read(Code.WRONG_LENGTH, word), read(Code.WRONG_LENGTH, word, 1, 1)]
        steps.append(read(Code.BAD_ADDRESS, word, int((place == HOST, target) not in known)))
    for off in sorted(set(range(chip.pns + 1)) - set(design.layout.nodes)):
        steps.append(read(Code.BAD_ADDRESS, addressed(chip, Opcode.DUMP, off, Target.TAPS), 1))
    # These unload the network, but write nothing, so RESUME brings it back.
    for opcode, code in ((Opcode.BEGIN, Code.WRONG_CHIP), (Opcode.COMMIT, Code.NOT_LOADING)):
        steps += [refusal(opcode, code, command(opcode)), learn(Code.NOT_LOADED, lesson)]
        steps.append(resume(design))
    steps += [*read_back(design), *learning_check(driver_of(design), rows)]
    steps.append(refusal(Opcode.READ, Code.NOT_RUN, addressed(chip, Opcode.READ, pn, Target.SUMS)))
    # Part of an image is no image, though it has brought its identity.
    image = driver_of(other).load[:-2]
    steps.append(Step("the load", image, driver_of(other).load_answers[:-1]))
    return steps + [again(Code.NOT_LOADED, resume(each).requests.data) for each in (design, other)]


def write(design, pn, target, copy, rows):
    words = Words.packet(addressed(design.chip, Opcode.WRITE, pn, target) + (copy << 16), rows)
    return Step("the answer to WRITE", words, status(Opcode.WRITE))


def memory_test(design, pn, seed):
    """Every bit of every memory of a PN and of the host port holds a 0 and a 1 of its own."""
    begin = Step("the answer to BEGIN", driver_of(design).load[:1], status(Opcode.BEGIN))
    steps = [begin]
    for inverted in (0, 1):
        rng, later = np.random.default_rng(seed), []
        for memory in stored_memories(design.chip):
            place = HOST if memory.in_host else pn
            for copy in range(memory.copies):
                if not copy or memory.name not in ("state", "keys", "totals"):
                    rows = pack_bits(rng.integers(2, size=(memory.rows, memory.bits)) ^ inverted)
                    steps.append(write(design, place, memory.target, copy, rows))
                asked = dump(design, place, memory.target, copy, memory.rows)
                later.append(Step(f"copy {copy} of {memory.name}", asked, dumped(rows)))
            for first in (1 << n for n in range((memory.rows - 1).bit_length())):
                seek = write(design, place, Target.FIRST_ROW, 0, first)
                asked = dump(design, place, memory.target, copy, 1)
                later += [seek, Step(f"row {first} of {memory.name}", asked, dumped(rows[first]))]
        rows = pack_bits(rng.integers(2, size=(2, 32)) ^ inverted)
        steps += [write(design, HOST, Target.LESSONS, 0, rows), *later]
        for copy in (
            1 << n for n in range((design.chip.lanes * design.chip.order).bit_length() - 1, 9)
        ):
            steps.append(Step("no copy", dump(design, pn, Target.STATE, copy, 1), dumped(0)))
        steps.append(Step("the count", dump(design, HOST, Target.LESSONS, 0, 2), dumped(rows)))
    return steps


def dumped_sums(design):
    """The copies of the keys and of the totals, which WRITE fills alike, are each accumulator's."""
    chip, driver, inputs = design.chip, driver_of(design), vectors(design.network, 1)
    result = evaluate(design.network, inputs)
    steps = [Step("a vector", driver.requests(inputs), driver.answers(result))]
    sums = np.append(result.sums, empty_sum(chip)) % (1 << chip.sum_bits)
    for pn, cns in design.layout.output_cns.items():
        for copy, column in enumerate(sums[cns].T << chip.rank_bits * (pn != HOST)):
            asked = dump(design, pn, Target.SUMS, copy, len(column))
            steps.append(Step(f"accumulator {copy}", asked, dumped(column)))
    return steps


def restoring(design):
    """What was saved goes back with the image, and the lessons go on as if it had never left."""
    driver, (rows, targets) = driver_of(design), lessons(design, 12)
    learnt = with_network(design, teach(design.network, rows[:6], targets[:6]).network)
    to_write = Opcode.WRITE - Opcode.DUMP << 28
    saved = [
        Words.packet(step.requests.data[0].item() + to_write, step.answers.data[:-1])
        for step in read_back(learnt)
    ]
    image = committed(driver.load[:1], [driver.load[1:-2], *saved])
    answers = [driver.load_answers[:-1], *[status(Opcode.WRITE)] * len(saved)]
    load = Step("the load", image, Words.join([*answers, status(Opcode.COMMIT)]))
    more = course(learnt, rows[6:], targets[6:])
    return [load, resume(design), more.step, *read_back(with_network(design, more.taught.network))]


def power_up_check(design, seed):
    host, lesson = Host(driver_of(design), seed=seed), lesson_words(design, *lessons(design, 1))
    words = [
        Words.packet(command(Opcode.RESUME), name) for name in (identity(design), 0, 2**32 - 1)
    ]
    job = host.job(Words.join([*words, lesson]), 4, 1, load=False)
    wanted = [status(each, Code.NOT_LOADED).data for each in [Opcode.RESUME] * 3 + [Opcode.LEARN]]

    def check(simulator):
        same = np.array_equal(simulator.run(job).words.data, np.vstack(wanted))
        return None if same else "noise passes for an image"

    return check


def eager(design):
    """The design with a margin that every lesson is within, and every codon drawn."""
    learning = replace(learning_of(design.network), margin=1000, move_one_in=1, lessons=254)
    return with_network(
        design, with_tables(design.network, design.network.levels[-1].tables, learning)
    )


def reset_check(design):
    """A reset in each clock of two lessons leaves at most one part done, and the chip goes on."""
    driver, (rows, targets) = driver_of(design), lessons(design, 13)
    states = [design.network]
    for number in range(3):
        states.append(teach(states[-1], rows[[number]], targets[[number]]).network)
    tables = [state.levels[-1].tables for state in states[:3] + states[2:3]]
    *dumps, count = read_back(design)
    two, third = (lesson_words(design, rows[n], targets[n]) for n in (slice(2), slice(2, 3)))
    refused = Step("a lesson after a reset", third, status(Opcode.LEARN, Code.NOT_LOADED))
    clocks = int(2 * lesson_clocks(design, Workload(None, design.network).activity)) + 80
    taught = Step("", third, status(Opcode.LEARN, cycles=1))
    after = [refused, resume(design), count, *dumps, taught, *dumps]
    steps = [
        step
        for clock in range(clocks)
        for step in (
            Step("", driver.load, driver.load_answers),
            Step("", cut_off(two, clock), Words.packet(0)),
            *after,
        )
    ]

    def check(simulator):
        run = run_steps(Host(driver).exchange(simulator), driver, steps)
        if not run.is_whole:
            return run.reply.fault or "answers are missing"
        seen = set()
        for clock in range(clocks):
            _, heard, *got = run.answers[clock * (len(after) + 2) :][: len(after) + 2]
            if any(got[n].data[-1] != after[n].answers.data[-1] for n in range(len(after))):
                return f"a status is wrong after a reset in clock {clock}"
            done = got[2].data[0].item() - learning_of(design.network).lessons
            left, later = (
                dumped_tables(design, [words.data[:-1] for words in part])
                for part in (got[3 : 3 + len(dumps)], got[-len(dumps) :])
            )
            if not heard.data.item() <= done <= min(2, heard.data.item() + 1):
                return f"{done} lessons count after a reset in clock {clock}"
            if ((left != tables[done]) & (left != tables[done + 1])).any():
                return f"a reset in clock {clock} damages the tables"
            network = with_tables(design.network, left, learning_of(design.network))
            if (teach(network, rows[2:3], targets[2:3]).network.levels[-1].tables != later).any():
                return f"the lesson after a reset in clock {clock} goes wrong"
            seen.add(done)
        return None if seen == {0, 1, 2} else "the resets do not span the lessons"

    return check


def reset_in_load_check(design, other):
    """An image that a reset cuts off can be resumed only if its last row has arrived."""
    driver, image = driver_of(other), driver_of(design).load
    pn, rows = max(design.layout.nodes), np.arange(1, 4)
    last = write(design, pn, Target.BITS, 0, np.column_stack([rows, 0 * rows])).requests
    image = committed(image[:1], [image[1:-2], last])
    head, tail = image[: -len(last) - 2], image[-len(last) - 2 :]
    loaded = Step("", head, driver_of(design).load_answers[:-1])
    blank = write(design, pn, Target.BITS, 0, np.zeros(6))
    begin = Step("", image[:1], status(Opcode.BEGIN))
    arrived = Step("", dump(design, pn, Target.BITS, 0, 3), dumped(last.data[1:]))
    wake = write(design, pn, Target.SHARES, 0, 0)
    cuts = (Step("", cut_off(tail, clock), Words.packet(0)) for clock in range(48))
    steps = [
        step
        for cut in cuts
        for step in (begin, blank, loaded, cut, resume(design), begin, wake, arrived)
    ]

    def check(simulator):
        run = run_steps(Host(driver).exchange(simulator), driver, steps)
        if not run.is_whole:
            return run.reply.fault or "answers are missing"
        heard, resumed, rows = (run.answers[first::8] for first in (3, 4, 7))
        whole = [each.data.item() == status(Opcode.RESUME).data.item() for each in resumed]
        for clock, is_whole in enumerate(whole):
            if is_whole and not np.array_equal(rows[clock].data, arrived.answers.data):
                return f"part of an image is resumed after a reset in clock {clock}"
            if heard[clock].data.item() == 2 and not is_whole:
                return f"a committed image is lost by a reset in clock {clock}"
        return None if whole[-1] and not whole[0] else "the resets do not span the COMMIT"

    return check


def pace_check(design):
    """Lessons that all move entries come at the predicted pace, and show on the port `activity`."""
    host, count = Host(driver_of(design)), 9
    step = course(design, *lessons(design, count)).step
    pace = lesson_clocks(design, Workload(None, design.network).activity)
    last = len(design.network.levels) - 1
    lookups = {pn: part.lookups for pn, part in design.layout.partitions(last).items()}
    moving = np.array([timing.moving_step(lookups[pn]) + 1 for pn in lookups])
    busy = moving + [design.layout.nodes[pn].lookups for pn in lookups]

    def check(simulator):
        run = run_steps(host.exchange(simulator), host.driver, [step])
        if run.fault or abs((taken := np.diff(run.clocks).mean()) - pace) > 3:
            return run.fault or f"a lesson takes {taken} clocks, not {pace}"
        phases = run.reply.activity.reshape(-1, ACTIVITY.size)[list(lookups), -3:-1]
        shown = np.array_equal(phases, count * np.column_stack([busy, moving]))
        return None if shown else "the clocks of moving entries are not shown"

    return check


@cache
def checks(built):
    """All checks of a chip that learns, by name. Those that catch most come first."""
    kinds = KINDS[built.classes == 1 :]
    small = {kind: designs(built, kind, 9, 6) for kind in kinds}
    found = {f"first {kind}": course_check(eager(small[kind][0]), 0) for kind in kinds}
    patterns, classes = small["patterns"], small["classes"]
    found["first light"] = all_of([vector_check(classes[0], 2), found["first patterns"]])
    found["memory test"] = steps_check(classes[0], memory_test(classes[0], built.pns - 1, 0))
    sizes = {"distributed": (20, 63), "classes": (40, 500), "patterns": (40, 470, 1500)}
    for seed in range(6):
        for kind in kinds:
            drawn = [small[kind], *(designs(built, kind, size, 6) for size in sizes[kind])]
            for number, each in enumerate(drawn):
                found[f"{kind} {number}, {seed}"] = course_check(each[seed], seed + number)
    for seed, kind in enumerate(kinds):
        design, other = min(small[kind], key=lambda each: len(driver_of(each).load)), patterns[1]
        found[f"misuse of {kind}"] = steps_check(design, misuse(design, other), stall=0.4 * seed)
        found[f"restoring {kind}"] = steps_check(small[kind][2], restoring(small[kind][2]))
        found[f"resets in {kind}"] = reset_check(eager(design))
    found["resets in a load"] = reset_in_load_check(classes[0], patterns[0])
    found["power-ups"] = all_of([power_up_check(classes[0], seed) for seed in range(12)])
    found["memory test by a slow host"] = steps_check(
        classes[0], memory_test(classes[0], 0, 1), 0.3, 0.5
    )
    plain = [
        each for each in designs(built, "patterns", 40, 6) if not each.network.levels[-1].winners
    ]
    for number, design in enumerate([plain[0], *small.get("distributed", ())[:2]]):
        found[f"dumped sums {number}"] = steps_check(design, dumped_sums(design))
    for number, design in enumerate(small.get("distributed", ())[:2]):
        found[f"pace {number}"] = pace_check(eager(design))
    return found
