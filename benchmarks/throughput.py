"""Vectors learned and classified per second on MNIST, beside wisardpkg, on one core.

Usage: python benchmarks/throughput.py MNIST_FOLDER
Needs: pip install pybind11 wheel && pip install --no-build-isolation wisardpkg==1.6.3

Both get the same bits and make the same number of lookups per vector: a WiSARD RAM is a codon.
Each starts from its own fastest form of the data, made beforehand: its packed DataSet, and for us
an array in column order. "From lists" gives it plain lists and us a plain array instead. Times are
the best of three.
"""

import sys

import numpy as np
import wisardpkg
from measure import measure
from threadpoolctl import threadpool_limits

from codonmesh.flow.console import print_table
from codonmesh.flow.data import load_dataset, load_inputs
from codonmesh.model.encoding.encoder import fit_encoder
from codonmesh.model.evaluate import evaluate
from codonmesh.model.hc import hc_level
from codonmesh.model.network import Level, Network
from codonmesh.model.quantise import quantise
from codonmesh.model.training.fit import fit_classifier
from codonmesh.model.training.recipe import Recipe

ORDER = 8
# 28 is wisardpkg's usual address size on MNIST, and its fastest; 8 makes the tables alike too.
ADDRESS_SIZES = (28, ORDER)


def fastest(work, *arguments):
    """The least CPU time of three runs, and the result."""
    # Each result is freed before the next run, which can then use its memory again.
    times = [measure(work, *arguments)[1].cpu for _ in range(2)]
    result, cost = measure(work, *arguments)
    return min(*times, cost.cpu), result


def packed(bits, labels):
    data = wisardpkg.DataSet()
    for vector, label in zip(bits, labels, strict=True):
        data.add(vector.tolist(), label)
    return data


def on_every_pixel(fit, encoder):
    """The same classifier, with an input bit for each pixel."""
    (level,) = fit.network.levels
    level = Level(fit.encoder.source[level.taps], level.tables, level.bias, winners=1)
    return Network(encoder.inputs, [level], 1, encoder.extras())


def compare(folder, address_size):
    training = load_dataset(folder)
    codons = training.width // address_size
    fit = fit_classifier(training, Recipe(method="hc", codons=codons, order=ORDER))
    # A network keeps only the pixels that it taps, but both sides are to be given them all.
    every_pixel = fit_encoder(training)
    bits, taps = every_pixel.encode(training), fit.encoder.source[fit.network.levels[0].taps]
    test = load_inputs(folder, on_every_pixel(fit, every_pixel))
    their_training, their_test = packed(bits, training.labels), packed(test.bits, test.labels)
    targets = training.labels[:, None] == test.classes

    def they_learn(*data):
        wisard = wisardpkg.Wisard(address_size)
        wisard.train(*data)
        return wisard

    def we_learn(data):
        level = hc_level(taps, data, targets, winners=1)
        return quantise(Network(bits.shape[1], [level]), 4)

    their_learning, wisard = fastest(they_learn, their_training)
    our_learning, network = fastest(we_learn, np.asfortranarray(bits))
    their_time, guesses = fastest(wisard.classify, their_test)
    our_time, result = fastest(evaluate, network, test.bits)
    fit = fit_classifier(training, Recipe(codons=codons, order=ORDER, epochs=10))
    descended = on_every_pixel(fit, every_pixel)
    descended_time, descended_result = fastest(evaluate, descended, test.bits)
    lists = bits.tolist(), training.labels.tolist()
    plain = fastest(they_learn, *lists)[0], fastest(we_learn, bits)[0]
    theirs = f"{np.mean(guesses == test.labels):.1%}"

    def row(job, vectors, their_seconds, our_seconds, target, ours):
        rates = (f"{vectors / seconds:,.0f}" for seconds in (their_seconds, our_seconds))
        ratio = f"{their_seconds / our_seconds:.1f}×"
        accuracy = f"{test.accuracy(ours):.1%}"
        return [job, str(network.lookups), *rates, ratio, target, theirs, accuracy]

    return [
        row("learn by HC", len(bits), their_learning, our_learning, "5×", result),
        row("learn from lists", len(bits), *plain, "5×", result),
        row("classify (HC)", len(test), their_time, our_time, "30×", result),
        row("classify (gradient)", len(test), their_time, descended_time, "30×", descended_result),
    ]


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    header = ["job", "lookups", "wisardpkg/s", "ours/s", "ratio", "target", "its accuracy", "ours"]
    with threadpool_limits(1):
        print_table(header, [row for size in ADDRESS_SIZES for row in compare(sys.argv[1], size)])
