"""Model speed

Vectors a second on MNIST beside wisardpkg 1.6.3, which must be installed (`pip install
--no-build-isolation`, after `pybind11` and `wheel`). Both get the same bits, make the same number
of lookups and run on one core; times are the best of three. 280 lookups is its usual address size
of 28 against 28 codons of order 8, and 980 is address size 8 against 98 codons, so that the tables
are alike too. Its fastest form of the data is packed before the timing starts, and ours is a byte
for each bit, in column order. The ratios vary severalfold on a busy machine.
"""

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.measure import measure
from benchmarks.page import table
from codonmesh.flow.data import load_dataset, load_inputs
from codonmesh.model.encoding.encoder import fit_encoder
from codonmesh.model.evaluate import evaluate
from codonmesh.model.hc import hc_level
from codonmesh.model.metadata import to_extras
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


def filled(data, bits, labels):
    for vector, label in zip(bits, labels, strict=True):
        data.add(vector.tolist(), label)
    return data


def on_every_pixel(fit, encoder):
    """The same classifier, with an input bit for each pixel."""
    (level,) = fit.network.levels
    level = Level(fit.encoder.source[level.taps], level.tables, level.bias, winners=1)
    return Network(encoder.inputs, [level], 1, to_extras(encoder=encoder))


def compare(folder, address_size):
    import wisardpkg  # Only this benchmark needs it, so nothing installs it.

    training = load_dataset(folder)
    codons = training.width // address_size
    fit = fit_classifier(training, Recipe(method="hc", codons=codons, order=ORDER))
    # A network keeps only the pixels that it taps, but both sides are to be given them all.
    every_pixel = fit_encoder(training)
    bits, taps = every_pixel.encode(training), fit.encoder.source[fit.network.levels[0].taps]
    test = load_inputs(folder, on_every_pixel(fit, every_pixel))
    their_training = filled(wisardpkg.DataSet(), bits, training.labels)
    their_test = filled(wisardpkg.DataSet(), test.bits, test.labels)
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
    lists = bits.tolist(), training.labels.tolist()
    plain = fastest(they_learn, *lists)[0], fastest(we_learn, bits)[0]
    theirs = f"{np.mean(guesses == test.labels):.1%}"

    def row(job, vectors, their_seconds, our_seconds):
        rates = (int(float(f"{vectors / seconds:.3g}")) for seconds in (their_seconds, our_seconds))
        return [job, network.lookups, *rates, f"{their_seconds / our_seconds:.1f}"]

    speeds = [
        row("Classify", len(test), their_time, our_time),
        row("Learn by HC, from plain lists and arrays", len(bits), *plain),
        row("Learn by HC, from the fastest form", len(bits), their_learning, our_learning),
    ]
    ours = (f"{test.accuracy(each):.1%}" for each in (result, evaluate(descended, test.bits)))
    return speeds, [network.lookups, theirs, *ours]


def figures(mnist):
    with threadpool_limits(1):
        runs = [compare(mnist, size) for size in ADDRESS_SIZES]
    rows = [row for speeds, _ in runs for row in speeds]
    yield table("Job | Lookups | wisardpkg | Ours | Ratio", rows)
    header = "Lookups | wisardpkg's accuracy | HC's | That of ten epochs of descent"
    yield table(header, [accuracies for _, accuracies in runs])
