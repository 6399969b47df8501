"""Learning on the chip

The Verilog of a `--learning` export takes every lesson and answers all 10,000 test images, and its
tables are read back and compared with the model's. The standard error is about 0.15 point from
blank and 0.25 after the drift. All settings are defaults, which were chosen on training images.
After the drift, `learn` picks a larger step from the lessons before the chip is loaded; an export
that has seen no lessons keeps the small one. Two other settings were also scored on the drifted
test images. The second table is the model's.

*From blank* is one pass over the 60,000 images, on taps that were chosen without labels. *Drift*
turns the images 30° to the left and moves them 2 pixels right, for the network of 204 codons in
[MNIST in memory](#mnist-in-memory), which is then taught the first 1,000 training images. The
peers, SPOON and ODIN, are spiking chips that learn. They are quoted from their
abstracts, arXiv 2005.06318 and 1804.07858; ODIN sees 16 × 16 pixels.
"""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from benchmarks.measure import report
from benchmarks.mnist_in_memory import SMALL
from benchmarks.page import table
from codonmesh import ChipOptions, export_verilog, learn, load_network
from codonmesh.flow.data import load_dataset, load_like
from codonmesh.flow.readers.options import ReadOptions
from codonmesh.model.data.schema import Schema
from codonmesh.model.learning.defaults import ready_to_learn

RANDOM = "--wiring random --method hc --codons 256 --order 10 --thresholds 3"
LESSONS, WIDTHS = 1000, (2, 3, 4, 5, 6, 8)
HARDWARE = ChipOptions("1x1", 8, learning=True)


def drifted(rows):
    images = ndimage.rotate(rows.values.reshape(-1, 28, 28), 30, (1, 2), reshape=False, order=1)
    moved = np.pad(images, ((0, 0), (0, 0), (2, 0)))[..., :28]
    return replace(rows, values=moved.reshape(len(rows), -1))


def row(name, network, rows, options, peer=""):
    export_verilog(network, "chip", HARDWARE)
    got = learn(network, rows, rtl="chip", **options)
    scores = (f"{each.accuracy:.2%}" for each in (got.before, got))
    clocks = round(got.clocks / got.lessons)
    return [name, got.facts()["Settings"], *scores, got.mismatches, clocks, peer]


def figures(mnist):
    report("train", mnist, *RANDOM.split(), "-o", "random.npz")
    report("train", mnist, *SMALL.split(), "-o", "trained.npz")
    yield from tables(mnist, load_network("random.npz"), load_network("trained.npz"))


def tables(mnist, random, trained):
    rows, test = load_dataset(mnist), load_like(mnist, Schema.of_network(trained), ReadOptions())
    blank = random, rows, {"test": test, "blank": True}
    lessons, scored = drifted(rows.take(np.arange(LESSONS))), {"test": drifted(test)}
    jobs = {"From blank": blank, "Drift": (trained, lessons, scored)}
    yield table(
        "Work | Settings | Before | After | Mismatches | Clocks for a lesson | Peers",
        [
            row(f"From blank, on `train {RANDOM}`", *blank, "SPOON: 95.3%. ODIN: 84.5%"),
            row("Drift", *jobs["Drift"]),
            row("Drift, with the small step", ready_to_learn(trained), lessons, scored),
        ],
    )
    yield table(
        " | ".join(["Bits in an entry", *map(str, WIDTHS)]),
        [
            [name, *(f"{learn(*job, **given, bits=bits).accuracy:.2%}" for bits in WIDTHS)]
            for name, (*job, given) in jobs.items()
        ],
    )
