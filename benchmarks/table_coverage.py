"""Table coverage

The coverage that the default `sim` prints, and the single flips of table bits that it catches. A
mesh gets the flip in its load image, and a direct design in a constant of its Verilog. The jobs of
one `sim` of the sound design are run again for each flip, which is caught if a word or a count
differs. Flips are drawn with a fresh seed, and leave out padding, entries that no state can
address, and direct tables of order 1, which have no constant.
"""

import secrets
import sys
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import product
from unittest.mock import patch

import numpy as np

from benchmarks.page import table
from checks import table_flips
from codonmesh import ChipOptions, Shape, check_rtl, train
from codonmesh.flow.building import design_to_build
from codonmesh.hdl.common.words import Words
from codonmesh.hdl.verilog import generate
from codonmesh.sim import simulate
from codonmesh.sim.simulators import build_simulator

NETWORKS = {
    "`run`'s digits": lambda: train("digits", hidden=256).network,
    "Digits, `--luts 200`": lambda: train("digits", luts=200).network,
    "The default memory": Shape,
}
RUN, LUTS, MEMORY = NETWORKS
DIRECT = {"direct": True}
CLASS = DIRECT | {"outputs": "class"}
# The network, the hardware and the number of flips, which is lower where each takes long.
CASES = [
    (RUN, {}, 34),
    (RUN, CLASS, 100),
    (LUTS, {}, 100),
    (LUTS, DIRECT, 100),
    *((LUTS, CLASS | {"port": port}, 100) for port in ("stream", "axi-lite", "plain")),
    (MEMORY, {}, 34),
    (MEMORY, DIRECT, 34),
]
# The fractions of a mesh's jobs that are tried in turn.
BEGINNINGS = (1 / 16, 1 / 4, 1)


class Recorder:
    """A simulator that keeps its jobs and their replies."""

    def __init__(self):
        self.runs = []

    def build(self, *arguments, **keywords):
        self.built = build_simulator(*arguments, **keywords)
        return self

    def run(self, job):
        self.runs.append((job, self.built.run(job)))
        return self.runs[-1][1]


def shows_in_mesh(recorder, image, place):
    flipped = table_flips.flipped_image(image, place)
    for fraction, (job, sound) in product(BEGINNINGS, recorder.runs[::-1]):
        answers = image.packets + int(fraction * (job.answers - image.packets))
        words = Words.join([flipped, job.words[len(image) :]])
        got = recorder.built.run(replace(job, words=words, answers=answers)).words[:answers]
        if not np.array_equal(got.data, sound.words.data[:answers]):
            return True
    return False


def shows_in_wiring(recorder, number):
    for job, sound in recorder.runs[::-1]:
        with table_flips.choosing_flip(number):
            got = recorder.built.run(job)
        if (got.activity != sound.activity).any() or not np.array_equal(
            got.words.data, sound.words.data
        ):
            return True
    return False


def measure(source, hardware, count, rng):
    """The coverage that `sim` prints, and how many of `count` flips it catches."""
    design, recorder = design_to_build(source, hardware), Recorder()
    rtl, sound = generate(design), nullcontext()
    if hardware.direct:
        bits = table_flips.verilog_bits(rtl)
        flips = [bits[index] for index in rng.choice(len(bits), count, replace=False)]
        rtl, sound = table_flips.with_every_flip(rtl, flips), table_flips.choosing_flip(-1)
    with sound, patch.multiple(simulate, build_simulator=recorder.build, generate=lambda _: rtl):
        simulation = check_rtl(source, hardware, jobs=1)
    if simulation.fault:
        sys.exit(f"The sound design fails: {simulation.fault}")
    if hardware.direct:
        shown = map(partial(shows_in_wiring, recorder), range(count))
    else:
        places = rng.choice(table_flips.image_bits(design), count, replace=False).tolist()
        shown = map(partial(shows_in_mesh, recorder, simulation.driver.load), places)
    return simulation.coverage.fraction, sum(shown)


def figures():
    seed, rows = secrets.randbelow(10**9), []
    rng, sources = np.random.default_rng(seed), {name: make() for name, make in NETWORKS.items()}
    for name, options, flips in CASES:
        coverage, caught = measure(sources[name], ChipOptions(**options), flips, rng)
        hardware = " ".join(f"--{key} {value}" for key, value in options.items())
        hardware = f"`{hardware.replace(' True', '')}`" if options else "Mesh"
        rows.append([name, hardware, f"{coverage:.1%}", f"{caught} of {flips}"])
    yield table("Network | Hardware | Coverage | Flips caught", rows)
    yield f"The seed was {seed}."
