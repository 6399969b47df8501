"""Flips single bits of tables, and counts the flips that the default `sim` catches.

A mesh gets the flip in its table memory, and a direct design in a constant of its Verilog. The jobs
of one default `sim` of the sound design are recorded, and run again for each flip. It is caught if
a word or a count differs, all of which `sim` compares. Short jobs, and their beginnings, go first.
"""

import argparse
import secrets
import sys
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np

from codonmesh import ChipOptions, Shape, check_rtl, train
from codonmesh.flow.building import design_to_build
from codonmesh.hdl.common.words import Words
from codonmesh.hdl.verilog import generate
from codonmesh.sim import simulate
from codonmesh.sim.simulators import build_simulator

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import table_flips

NETWORKS = {
    "run": lambda: train("digits", hidden=256).network,
    "luts": lambda: train("digits", luts=200).network,
    "memory": Shape,
}
HARDWARE = {
    "mesh": {},
    "mesh-axi-lite": {"port": "axi-lite"},
    "direct": {"direct": True},
    "direct-axi-lite": {"direct": True, "port": "axi-lite"},
    "direct-plain": {"direct": True, "port": "plain"},
    "class": {"direct": True, "outputs": "class"},
    "class-axi-lite": {"direct": True, "outputs": "class", "port": "axi-lite"},
    "class-plain": {"direct": True, "outputs": "class", "port": "plain"},
}
# The shares of a mesh's jobs that are tried in turn.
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
    for share, (job, sound) in product(BEGINNINGS, recorder.runs[::-1]):
        answers = image.packets + int(share * (job.answers - image.packets))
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
    return simulation.coverage.share, sum(shown)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--networks", nargs="+", choices=NETWORKS, default=NETWORKS)
    parser.add_argument("--hardware", nargs="+", choices=HARDWARE, default=HARDWARE)
    parser.add_argument("--flips", type=int, default=100)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**9), help="default: fresh")
    options = parser.parse_args()
    print(
        f"Seed {options.seed}\n| Network | Hardware | Coverage | Flips caught |\n|---|---|---|---|"
    )
    rng = np.random.default_rng(options.seed)
    for name in options.networks:
        source = NETWORKS[name]()
        for kind in options.hardware:
            # A memory has no class, and its feedback needs back-pressure.
            if name != "memory" or not ("class" in kind or "plain" in kind):
                share, caught = measure(source, ChipOptions(**HARDWARE[kind]), options.flips, rng)
                print(
                    f"| {name} | {kind} | {share:.1%} | {caught} of {options.flips} |", flush=True
                )


if __name__ == "__main__":
    main()
