"""Two 3x3 chips, networks that fill them, and the directed checks that each must pass.

The tests run these on the real RTL, and `benchmarks/mutation.py` on its mutants. A check takes a
built simulator, and gives None or what went wrong.
"""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import pairwise, product

import numpy as np

from codonmesh.floorplan.design import fit, fit_placed
from codonmesh.floorplan.mesh.chip import WORD, Chip
from codonmesh.floorplan.mesh.clocks import predicted_clocks
from codonmesh.floorplan.mesh.program import Compute, Select, Send
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.placement import HOST, Placement
from codonmesh.floorplan.traffic import predict_traffic
from codonmesh.floorplan.workload import Workload
from codonmesh.hdl.common.words import Words, chunks, pack, unpack
from codonmesh.hdl.image import addressed, command, load_image
from codonmesh.hdl.mesh.checksum import checksum
from codonmesh.hdl.mesh.protocol import (
    ACTIVITY,
    ADDRESSED,
    COMMAND,
    STATUS,
    Code,
    Opcode,
    Target,
    signature,
)
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import evaluate
from codonmesh.model.network import Level, Network
from codonmesh.model.support import limits
from codonmesh.sim.compare import compare
from codonmesh.sim.diagnosis import first_wrong_update
from codonmesh.sim.driver import driver_for
from codonmesh.sim.jobs import Host

MESH, LANES = (3, 3), 2
LEAST, MOST = -8, 7
# A check asks for a design's driver many times, and each would make the load image again.
driver_of = lru_cache(8)(driver_for)
# What a chip with no network answers.
OUT_OF_TURN = {
    Opcode.WRITE: Code.NOT_LOADING,
    Opcode.COMMIT: Code.NOT_LOADING,
    Opcode.RUN: Code.NOT_LOADED,
    Opcode.READ: Code.NOT_RUN,
}


def level(rng, cns, reach, codons, order, groups=None, magnitude=8, **rest):
    taps = rng.integers(reach, size=(groups or cns, codons, order))
    tables = rng.integers(-magnitude, magnitude, (cns, codons, 1 << order))
    return Level(taps, tables, rng.integers(-magnitude, magnitude + 1, cns) + codons // 2, **rest)


def vectors(network, count, seed=0):
    return np.random.default_rng(seed).integers(2, size=(count, network.inputs), dtype=np.uint8)


def networks(seed):
    """Each leans on another part of the chip."""
    rng = np.random.default_rng(seed)
    make = partial(level, rng)
    deep = [
        make(70, 250, 2, 3, winners=3, pool=7, preload=True),
        make(20, 140, 3, 2, groups=4),
        make(36, 250, 1, 4, winners=1, pool=2, magnitude=1),
        make(54, 250, 3, 1, winners=20, pool=27),
    ]
    signs = np.where(np.arange(18) % 2, LEAST, MOST)[:, None, None]
    extreme = np.where(rng.random((18, 15, 4)) < 0.9, signs, rng.integers(-8, 8, (18, 15, 4)))
    return {
        "small": Network(40, [make(12, 52, 2, 2), make(18, 70, 2, 2, winners=5)], cycles=2),
        "deep": Network(70, deep, cycles=4),
        "classifier": Network(300, [make(90, 300, 12, 4, groups=9, winners=1, pool=90)]),
        "ties": Network(500, [make(500, 1000, 1, 2, magnitude=1, winners=290, preload=True)], 3),
        "wide": Network(33, [make(300, 333, 1, 1), make(900, 1233, 1, 2)], cycles=2),
        "extreme": Network(9, [Level(rng.integers(9, size=(18, 15, 2)), extreme, winners=9)]),
        "layers": Network(8, [make(9, 8 + 9 * n, 2, 2, winners=n % 3) for n in range(7)], 5),
    }


def strewn(network, rng):
    """CNs on PNs at random, so that every link is busy and every pool is shared."""
    sizes = [each.cns for each in network.levels]
    pns = tuple(rng.permutation(size) % np.prod(MESH) for size in sizes)
    return Placement(*MESH, pns, tuple(map(rng.permutation, sizes)))


def chip():
    """Its sizes end near powers of two, so that a full chip uses every bit of each count."""
    return Chip(
        *MESH,
        lanes=LANES,
        order=4,
        codons=15,
        entry_bits=4,
        sum_bits=9,
        pool=511,
        level_rows=255,
        rows=256,
        tap_rows=256,
        table_entries=2048,
        state_words=64,
        own_words=15,
        sends=127,
        steps=64,
        feeds=511,
        output_words=63,
    )


def wide_chip():
    """The same with two elements of two lanes, banks of three, two buffers and sums on the tree."""
    rows = {"level_rows": 127, "rows": 128, "table_entries": 1024, "own_words": 31, "sends": 255}
    return replace(chip(), lanes=4, split=2, bank=3, buffers=2, classes=63, codons=15, **rows)


def on_chip(network, built=None, **options):
    return fit(network, ChipOptions(chip=built or chip(), **options))


@cache
def designs(built=None):
    rng, fitted = np.random.default_rng(0), {}
    for name, network in networks(0).items():
        fitted[name] = on_chip(network, built)
        placement = strewn(network, rng)
        fitted[f"{name}, strewn"] = fit_placed(network, placement, fitted[name].options)
    return fitted


def drawn_design(rng, built):
    """A random network, of any size up to far too large, with most CNs on a few of the PNs."""
    sizes = rng.choice([5, 20, 60, 150, 300, 470, 1000, 1850], rng.choice([1, 2, 2, 3, 4, 9]))
    sizes = (
        (sizes * rng.uniform(0.7, 1, len(sizes))).astype(int).clip(max=1850 // len(sizes) ** 1.5)
    )
    inputs, cycles = int(rng.choice([9, 100, 500, 1000, 1700])), int(rng.choice([1, 3]))
    levels = []
    for cns in sizes.astype(int).tolist():
        pool = int(rng.choice([cns, cns, max(2, cns // 4), 2]))
        cns -= cns % pool
        codons, order = (
            int(rng.integers(most)) + 1 for most in (min(15 * built.split, 900 // cns + 1), 4)
        )
        reach = inputs + sum(each.cns for each in levels) + cns * (cycles > 1)
        selection = (
            {"winners": int(rng.integers(1, pool)), "pool": pool} if rng.random() < 0.6 else {}
        )
        made = level(
            rng, cns, reach, codons, order, int(rng.choice([cns, cns // pool])), **selection
        )
        # Biases as far out as the sums allow reach the top bits of the keys.
        room = max(1, 250 - 9 * codons)
        bias = rng.integers(-room, room, cns) * (rng.random(cns) < rng.choice([0, 0.3, 1]))
        levels.append(Level(made.taps, made.tables, made.bias + bias, **selection))
    network = Network(inputs, levels, cycles)
    crowding = np.full(np.prod(MESH), rng.choice([0.05, 0.5, 100]))
    pns = tuple(
        rng.permutation(np.repeat(range(len(crowding)), rng.multinomial(each.cns, shares)))
        for each, shares in zip(levels, rng.dirichlet(crowding, len(levels)), strict=True)
    )
    orders = tuple(rng.permutation(each.cns) for each in levels)
    return fit_placed(network, Placement(*MESH, pns, orders), ChipOptions(chip=built))


def drawn_designs(count, draw):
    """Random designs that fit the chip, and that between them come up to each of its sizes."""
    rng, found = np.random.default_rng(0), []
    while len(found) < count:
        with suppress(InputError):
            found.append(draw(rng))
    return found


def lopsided(pn, built):
    """A pool of nearly the largest size, nearly all on one PN, which sends it to all the others."""
    rng = np.random.default_rng(pn)
    cns, others = 380 + pn % 2 * 50, np.arange(np.prod(MESH))
    first = level(rng, cns, 64, 1, 3, winners=int(rng.integers(260, 370)))
    network = Network(64, [first, level(rng, 18, 64 + cns - pn % 2 * 170, 4 + pn, 2)])
    pns = np.where(np.arange(cns) < cns - 1, pn, (pn + 4) % len(others)), np.tile(others, 2)
    placement = Placement(*MESH, pns, (np.arange(cns), np.arange(18)))
    return fit_placed(network, placement, ChipOptions(chip=built))


def alone(pn, built):
    """Many small pools on one PN, with all the others off, so that only it speaks on the tree."""
    rng, pool = np.random.default_rng(pn), 9 * built.accumulators
    cns = 13 * pool
    first = level(
        rng, cns, 64 + cns * (pn % 2), 1, 2, cns // built.bank, winners=1 + pn % 2, pool=pool
    )
    placement = Placement(*MESH, (np.full(cns, pn),), (np.arange(cns),))
    return fit_placed(Network(64, [first], 1 + pn % 3), placement, ChipOptions(chip=built))


def tied(seed, built):
    """The largest pool, whose sums nearly all tie, at a height and with winners that vary.

    Seeds 0 to 17 crowd it onto each PN twice, with counts of winners that differ in every bit.
    """
    rng, cns, pns = np.random.default_rng(seed), 478, np.prod(MESH)
    winners = 40 + 47 * (seed // 2 % pns) + seed // 18
    winners = 511 - winners if seed % 2 else winners
    made = level(rng, cns, 32, 1, 2, magnitude=1)
    bias = np.full(cns, rng.integers(-250, 250))
    network = Network(32, [Level(made.taps, made.tables, bias, winners=winners)])
    crowded = rng.random(cns) < (0.995 if seed < 2 * pns else 0)
    places = np.where(crowded, seed // 2, np.arange(cns) % pns)
    placement = Placement(*MESH, (places,), (rng.permutation(cns),))
    return fit_placed(network, placement, ChipOptions(chip=built))


def drawn_classifier(rng, built):
    """A distributed last level, with sums that tie or reach far, after a hidden one or none."""
    inputs, hidden = int(rng.choice([9, 100, 500, 1000])), int(rng.choice([0, 0, 20, 200]))
    levels = [level(rng, hidden, inputs, 3, 3, groups=hidden // 2)] if hidden else []
    classes, codons = int(rng.integers(2, 64)), int(rng.choice([5, 36, 36, 70, 200, 500]))
    groups = int(rng.choice([1, 1, classes, 1 + (classes % 2 == 0)]))
    magnitude = min(8, int(rng.choice([1, max(1, 200 // codons)])))
    last = level(rng, classes, inputs + hidden, codons, int(rng.integers(1, 5)), groups, magnitude)
    # Most tables are flat, so that the sums of many codons stay within the chip's.
    tables = last.tables * (rng.random((classes, codons, 1)) < 20 / codons)
    bias = rng.integers(-120, 120, classes) * rng.integers(2) + rng.integers(-100, 100)
    network = Network(inputs, [*levels, Level(last.taps, tables, bias, winners=1)])
    dead = [(x, y) for x in range(3) for y in range(3) if rng.random() < 0.1]
    return on_chip(network, built, dead=dead)


def heavy(pn, built):
    """A distributed level whose sums nearly all come from one PN, and there reach the top bit."""
    rng, each = np.random.default_rng(pn), 5 * built.lanes
    last = level(rng, 6, 64, each * built.pns, 2, groups=2)
    own = np.arange(last.codons) // each == pn
    tables = np.where(rng.random(last.tables.shape) < 0.9, MOST, last.tables) * own[:, None]
    tables[:, own, 0] = LEAST
    return on_chip(Network(64, [Level(last.taps, tables, last.bias - 90, winners=1)]), built)


def last_alive(pn, built):
    """A distributed level on the one PN that is not dead."""
    last = level(np.random.default_rng(pn), 7, 64, 8, 2, groups=1, winners=1)
    dead = [divmod(other, MESH[0])[::-1] for other in range(built.pns) if other != pn]
    return on_chip(Network(64, [last]), built, dead=dead)


def any_class_wins(built):
    """The most classes, among which the inputs choose evenly, so that winners use every bit."""
    rng, classes = np.random.default_rng(0), built.classes
    signs = 2 * (np.arange(classes)[:, None] >> np.arange(36) % 6 & 1) - 1
    taps = np.broadcast_to(np.arange(36)[:, None] % 6, (1, 36, 1))
    last = Level(taps, signs[..., None] * [-1, 1], rng.integers(-2, 3, classes), winners=1)
    return on_chip(Network(6, [last]), built)


def fed_while_sending(built):
    """Each PN has input words of its own, so the next vector's feeds hold up this one's flits."""
    rng, pns, cns = np.random.default_rng(0), built.pns, 30 * built.pns
    inputs, places = 20 * pns * WORD, np.arange(cns) % pns
    made = level(rng, cns, WORD, 2, 4)
    words = rng.integers(20, size=made.taps.shape) * pns + places[:, None, None]
    first = Level(words * WORD + made.taps, made.tables, made.bias)
    made = level(rng, cns, cns, 2, 4)
    network = Network(inputs, [first, Level(inputs + made.taps, made.tables, made.bias)])
    placement = Placement(*MESH, (places, places), (np.arange(cns),) * 2)
    return fit_placed(network, placement, ChipOptions(chip=built))


def quick(cns, cycles, built):
    """A vector takes far fewer clocks than a slow host needs for the words of its answer."""
    made = level(np.random.default_rng(cns), cns, 40 + 4 * (cycles > 1), 1, 2)
    return on_chip(Network(40, [made], cycles), built)


def blinker(cycles):
    """One CN that inverts itself, so that it never settles."""
    return Network(1, [Level([[[1]]], [[[1, -1]]])], cycles)


def at_rest(cns):
    """CNs that keep the bits that they start with, so that the first cycle is the last."""
    taps = cns + np.arange(cns).reshape(-1, 1, 1)
    return Network(cns, [Level(taps, np.tile([[[-1, 0]]], (cns, 1, 1)), preload=True)], 3)


def vector_check(design, count, idle=0.0, stall=0.0, seed=0):
    """What `sim` checks: every word of every answer, and the counts of traffic and phases."""
    inputs, host = vectors(design.network, count, seed), Host(driver_of(design), idle, stall, seed)
    expected = evaluate(design.network, inputs)
    job, links = host.vector_job(inputs, expected.cycles), predict_traffic(design, inputs).links
    computing, passes = np.zeros(design.chip.pns, int), len(host.driver.passes)
    kinds = {type(step) for steps in design.programs.values() for step in steps}
    has_phase = [kind in kinds for kind in (Compute, Select, Send)]
    for number in range(len(design.network.levels)):
        for pn, partition in design.layout.partitions(number).items():
            computing[pn] += partition.lookups * expected.cycles.sum() * passes

    def check(simulator):
        reply = simulator.run(job)
        comparison = compare(host.driver, expected, reply)
        counted, phases = np.hsplit(reply.activity.reshape(-1, ACTIVITY.size), [links.shape[1]])
        faults = {
            "the traffic is not as predicted": (counted != links * passes).any(),
            "the clocks of computing are not the lookups": (phases[:, 0] != computing).any(),
            "a phase is missing or stray": (phases.any(axis=0) != has_phase).any(),
            "a PN's phases overlap": phases.sum(axis=1).max() > comparison.clocks * passes,
        }
        return comparison.symptom or next((text for text in faults if faults[text]), None)

    return check


def pace_check(design):
    """Once a classifier of one level is under way, it answers at exactly the predicted pace."""
    host, inputs = Host(driver_of(design).back_to_back), vectors(design.network, 16)
    job = host.vector_job(inputs, np.ones(1, int))
    pace = predicted_clocks(design, Workload(None, design.network).activity)

    def check(simulator):
        reply = simulator.run(job)
        ends = reply.clocks[reply.words.last]
        if reply.fault or (taken := ends[-1] - ends[-9]) != 8 * pace:
            return reply.fault or f"8 vectors took {taken} clocks, not {8 * pace}"
        return None

    return check


def refusal(opcode, code, *words):
    """A packet, and the lone status that must answer it."""
    return Words.packet(*words), Words.packet(pack(STATUS, {"opcode": opcode, "code": code}))


def good_run(design, seed=0):
    """One vector with all its READs, and its answers."""
    driver, inputs = driver_of(design), vectors(design.network, 1, seed)
    return driver.requests(inputs), driver.answers(evaluate(design.network, inputs))


def good_load(design):
    driver = driver_of(design)
    return driver.load, driver.load_answers


def misuse(design, other):
    """(words in, words out) for every way to get a command wrong, with good commands between."""
    chip, (run, answer) = design.chip, good_run(design)
    feed = run.data[1 : run.last.argmax() + 1, 0]

    def at(opcode, x=0, y=1, target=Target.SUMS):
        return pack(ADDRESSED, {"opcode": opcode, "x": x, "y": y, "target": target})

    def plain(opcode, code, *words, argument=0):
        return refusal(opcode, code, command(opcode, argument), *words)

    begin = plain(Opcode.BEGIN, Code.OK, argument=signature(chip))
    not_loaded = plain(Opcode.RUN, Code.NOT_LOADED, feed)
    not_run = refusal(Opcode.READ, Code.NOT_RUN, at(Opcode.READ))
    unknown = [
        plain(opcode, Code.UNKNOWN_COMMAND, *[command(Opcode.RUN)] * (opcode % 3))
        for opcode in [0, *range(Opcode.LEARN, 16)]
    ]
    outside = [(chip.width, 1), (0, chip.height + 1), (1, 0)]
    outside += [place for bit in range(2, 8) for place in ((1 << bit, 1), (0, 1 + (1 << bit)))]
    outside += [place for bit in range(2, 8) for place in ((1 << bit, 0), (0, 1 << bit))]
    outside += [(chip.width, 0), (2, 0), (255, 255)]
    script = [not_loaded, not_run, *unknown]
    # Of several faults, being out of turn is named first, then the length, then the address.
    for (opcode, code), x, words in product(OUT_OF_TURN.items(), (0, chip.width), ([], [0])):
        script += [refusal(opcode, code, at(opcode, x), words)]
    for argument in (signature(chip), 0):
        script += [plain(Opcode.BEGIN, Code.WRONG_LENGTH, 0, argument=argument)]
    for bit in range(COMMAND["argument"].width):
        script += [plain(Opcode.BEGIN, Code.WRONG_CHIP, argument=signature(chip) ^ 1 << bit)]
    script += [begin, not_loaded, not_run, *unknown]
    script += [
        refusal(Opcode.WRITE, Code.WRONG_LENGTH, at(Opcode.WRITE, x)) for x in (0, chip.width)
    ]
    script += [refusal(Opcode.WRITE, Code.BAD_ADDRESS, at(Opcode.WRITE, *xy), 0) for xy in outside]
    script += [plain(Opcode.COMMIT, Code.WRONG_LENGTH), not_loaded]
    empty = checksum(command(Opcode.COMMIT), np.zeros(1, bool))
    for bit in range(WORD):
        script += [begin, plain(Opcode.COMMIT, Code.BAD_CHECKSUM, empty ^ 1 << bit)]
    script += [not_loaded, begin, plain(Opcode.COMMIT, Code.WRONG_LENGTH, empty, 0), not_loaded]

    script += [good_load(design), not_run]
    for words in ([], feed[:-1], [*feed, 0], [*feed, *feed]):
        script += [(run, answer), plain(Opcode.RUN, Code.WRONG_LENGTH, words), not_run]
    script += [*unknown, (run, answer)]
    script += [
        refusal(Opcode.READ, Code.WRONG_LENGTH, at(Opcode.READ, x), 0) for x in (0, chip.width)
    ]
    for xy in [(0, 0), *outside]:
        script += [refusal(Opcode.READ, Code.BAD_ADDRESS, at(Opcode.READ, *xy))]
    for target in sorted(set(range(16)) - {Target.SUMS, Target.BITS}):
        script += [refusal(Opcode.READ, Code.BAD_ADDRESS, at(Opcode.READ, target=target))]

    # Any attempt to change the network must not leave the old one answering.
    attempts = [plain(opcode, Code.NOT_LOADING, 0) for opcode in (Opcode.WRITE, Opcode.COMMIT)]
    attempts += [plain(Opcode.BEGIN, Code.WRONG_CHIP, argument=signature(chip) ^ 1)]
    for attempt in attempts:
        script += [attempt, not_run, not_loaded, good_load(other), good_run(other)]
    return [*script, good_load(design), good_run(design, 1)]


def bursts(design, other, seed, count=24):
    """Plain RUNs that overlap, and between them commands that must each wait for their turn."""
    rng, driver = np.random.default_rng(seed), driver_of(design).back_to_back
    script, levels = [good_load(design)], len(design.network.levels)
    for _ in range(count):
        inputs = rng.integers(2, size=(rng.integers(1, 8), design.network.inputs), dtype=np.uint8)
        script.append((driver.requests(inputs), driver.answers(evaluate(design.network, inputs))))
        feed, stop = driver.requests(inputs[:1]).data[1:], int(rng.integers(levels)) + 1
        stopped = pack(STATUS, {"opcode": Opcode.RUN, "code": Code.STOPPED, "cycles": 1})
        totals = addressed(design.chip, Opcode.READ, HOST, Target.SUMS)
        no_totals = [refusal(Opcode.READ, Code.BAD_ADDRESS, totals)]
        others = [
            [good_run(design, int(rng.integers(100)))],
            [refusal(Opcode.RUN, Code.WRONG_LENGTH, command(Opcode.RUN), feed[:-1])],
            [refusal(Opcode.RUN, Code.WRONG_LENGTH, command(Opcode.RUN), feed, feed)],
            [refusal(9, Code.UNKNOWN_COMMAND, command(9))],
            [refusal(Opcode.READ, Code.BAD_ADDRESS, totals ^ np.uint32(1 << rng.integers(8)))],
            [refusal(Opcode.READ, Code.BAD_ADDRESS, addressed(design.chip, Opcode.READ, HOST, 9))],
            [(Words.packet(command(Opcode.RUN, stop), feed), Words.packet(stopped))]
            + no_totals * (stop < levels),
            [good_load(design)],
            [good_load(other), good_run(other), good_load(design)],
        ]
        script += others[rng.integers(len(others))]
    return script


def reads_when_off(design):
    """A PN that holds nothing answers no READ, and a READ does not switch it on."""
    reads = [
        refusal(Opcode.READ, Code.OK, addressed(design.chip, Opcode.READ, pn, target))
        for pn in range(design.chip.pns)
        for target in (Target.SUMS, Target.BITS)
        if pn not in design.layout.nodes
    ]
    return [good_load(design), good_run(design), *reads, good_run(design, 1)]


def every_vector(design):
    """All the vectors of a network with few inputs, back to back."""
    driver, bits = driver_of(design).back_to_back, design.network.inputs
    inputs = (np.arange(1 << bits)[:, None] >> np.arange(bits) & 1).astype(np.uint8)
    runs = driver.requests(inputs), driver.answers(evaluate(design.network, inputs))
    return [good_load(design), runs]


def far_stops(design):
    """A stop after more updates than a vector has must change nothing, whichever bit says so."""
    run, answer = good_run(design)
    first = (design.network.cycles * len(design.network.levels)).bit_length()
    script = [good_load(design)]
    for bit in range(first, COMMAND["argument"].width):
        words = run.data.copy()
        words[0] = command(Opcode.RUN, (1 << bit) + 1 + bit % 3)
        script.append((replace(run, data=words), answer))
    return script


def stops(cycles, updates, built):
    """A vector that never settles must stop after just so many updates, and say so."""
    design = on_chip(blinker(cycles), built)
    script = [good_load(design)]
    for count in updates:
        stopped = pack(STATUS, {"opcode": Opcode.RUN, "code": Code.STOPPED, "cycles": count})
        script.append((Words.packet(command(Opcode.RUN, count), 0), Words.packet(stopped)))
    return script_check(design, script)


def unserved_accumulators_check(built):
    """Pairs of CNs share their taps, so a bank's third accumulator must add nothing."""
    design = on_chip(Network(40, [level(np.random.default_rng(0), 72, 40, 4, 2, 36)]), built)
    image = load_image(design)
    starts = np.flatnonzero(np.append(True, image.last[:-1]))
    third = ((1 << built.entry_bits) - 1) << 2 * built.entry_bits
    stray = sum(third << column * 3 * built.entry_bits for column in range(built.entries_per_row))
    stray = np.frombuffer(stray.to_bytes(4 * chunks(stray.bit_length()), "little"), "<u4")
    for start, stop in pairwise(starts[1:]):
        if unpack(ADDRESSED, "target", image.data[start, 0]) == Target.TABLES:
            image.data[start + 1 : stop].reshape(-1, len(stray))[:] |= stray
    image.data[-1] = checksum(image.data[1:-1, 0], image.last[1:-1])
    return script_check(design, [(image, driver_of(design).load_answers), good_run(design)])


def script_check(design, script, idle=0.0, stall=0.0, seed=0):
    words, answers = map(Words.join, zip(*script, strict=True))
    host = Host(driver_of(design), idle, stall, seed)
    job = host.job(words, len(answers), design.network.cycles, load=False)

    def check(simulator):
        reply = simulator.run(job)
        got, wanted = reply.words.to_hex().split(), answers.to_hex().split()
        for index, pair in enumerate(zip(got, wanted, strict=False)):
            if pair[0] != pair[1]:
                return f"word {index} is {pair[0].decode()}, not {pair[1].decode()}"
        return reply.fault or (None if got == wanted else "too many words")

    return check


def update_check(design):
    """Every sum and bit after every update, as the diagnosis reads them."""
    host, inputs = Host(driver_of(design), stall=0.3), vectors(design.network, 1)
    return lambda simulator: first_wrong_update(host, simulator, inputs)


def all_of(parts):
    return lambda simulator: next(filter(None, (check(simulator) for check in parts)), None)


@cache
def checks(built):
    """All checks of a chip by name. The kinds take turns, so that most faults show early."""
    fitted = designs(built)
    small, deep = fitted["small, strewn"], fitted["deep, strewn"]
    found = {"first light": vector_check(small, 2)}
    drawn = drawn_designs(40 * (built.classes > 1), partial(drawn_classifier, built=built))
    classifiers = [design for design in drawn if design.layout.is_distributed(-1)]
    found |= {f"first classes {n}": vector_check(one, 6) for n, one in enumerate(classifiers[:2])}
    for seed, (name, design) in enumerate(fitted.items()):
        found[name] = vector_check(design, 6, 0.3 * (seed % 2), 0.6 * (seed % 3 == 0), seed)
    lone = on_chip(blinker(3), built)
    found["at rest"] = vector_check(on_chip(at_rest(100), built), 3)
    found["dead PNs"] = vector_check(on_chip(small.network, built, dead=((0, 0), (1, 1))), 4)
    found["misuse"] = script_check(small, misuse(small, lone))
    found["misuse by a slow host"] = script_check(small, misuse(small, lone), 0.5, 0.8, 1)
    for name in ("deep, strewn", "wide", "layers"):
        found[f"every update of {name}"] = update_check(fitted[name])
    found["far stops"] = script_check(small, far_stops(small))
    for pn in (0, built.pns - 1):
        design = alone(pn, built)
        script = [good_load(deep), good_run(deep), *reads_when_off(design)]
        found[f"reads when off {pn}"] = script_check(deep, script)
    order = [deep, lone, fitted["wide"], small, fitted["ties"], lone]
    reloads = [step for design in order for step in (good_load(design), good_run(design))]
    found["reloads"] = script_check(fitted["ties, strewn"], reloads)
    found["power-ups"] = all_of([vector_check(small, 1, seed=seed) for seed in range(24)])
    found["first commands"] = all_of(
        [
            script_check(small, [refusal(opcode, code, command(opcode))], seed=seed)
            for (opcode, code), seed in product(OUT_OF_TURN.items(), range(8))
        ]
    )
    found["stops"] = stops(600, [1, 2, 7, 45, 170, 341, 600], built)
    found["many cycles"] = vector_check(on_chip(blinker(300), built), 1)
    for pn in range(built.pns):
        found[f"lopsided {pn}"] = vector_check(lopsided(pn, built), 2, seed=pn)
        found[f"alone {pn}"] = vector_check(alone(pn, built), 2, seed=pn)
    for seed in range(26):
        found[f"tied {seed}"] = vector_check(tied(seed, built), 3 if seed < 18 else 8, seed=seed)
    for seed, design in enumerate(drawn_designs(48, partial(drawn_design, built=built))):
        found[f"drawn {seed}"] = vector_check(design, 2, stall=0.7 * (seed % 2), seed=seed)
        if seed % 4 == 0:
            found[f"drawn {seed}, every update"] = update_check(design)
    if built.buffers > 1:
        found["fed while sending"] = vector_check(fed_while_sending(built), 24, idle=0.2)
        found["unserved accumulators"] = unserved_accumulators_check(built)
        design = any_class_wins(built)
        found["winners that wait"] = script_check(design, every_vector(design), stall=0.98)
        for seed, (cns, cycles) in enumerate([(30, 1), (200, 1), (100, 4)]):
            design = quick(cns, cycles, built)
            found[f"answers that wait {seed}"] = script_check(
                design, bursts(design, lone, seed, 8), stall=0.98, seed=seed
            )
        for pn in range(built.pns):
            found[f"heavy {pn}"] = vector_check(heavy(pn, built), 6)
            found[f"last alive {pn}"] = vector_check(last_alive(pn, built), 4)
    for seed, design in enumerate(classifiers):
        found[f"classes {seed}"] = vector_check(design, 12, 0, 0.95 * (seed % 3 == 0), seed)
        found[f"classes {seed}, every update"] = update_check(design)
        if len(design.network.levels) == 1:
            found[f"pace of classes {seed}"] = pace_check(design)
    for seed, design in enumerate([small, *classifiers[:5]] * (built.buffers > 1)):
        pauses = 0.3 * (seed % 3 == 2), 0.9 * (seed % 2)
        script = bursts(design, classifiers[0] if design is small else small, seed)
        found[f"bursts {seed}"] = script_check(design, script, *pauses, seed)
        found[f"power-up {seed}"] = vector_check(design, 5, seed=100 + seed)
    return dict(sorted(found.items(), key=lambda check: _number_in(check[0])))


def _number_in(name):
    return int(re.search(r"\d+|$", name)[0] or 0)


@cache
def longest_run_check(built):
    """As slow as all the others together, and only for the top bits of the count of cycles."""
    return stops(limits.CYCLES.most, [4500, 10_001, limits.CYCLES.most], built)
