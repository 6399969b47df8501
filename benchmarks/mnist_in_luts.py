"""MNIST in LUTs

`train --lut-budget N`, with settings chosen on a sixth of the training images, is trained on all
60,000 and scored once on the 10,000 test images, where the standard error is about 0.1 point. LUTs
have six inputs, and are counted by Yosys for the whole direct design, with no place and route; the
encoder adds a comparator for each 8-bit pixel that is tapped. DWN's figures are quoted second-hand
and are Vivado's, without an encoder, so the counts are not quite comparable; with augmentation it
is reported at 98.77%, in a size that we have not seen.
"""

import numpy as np

from benchmarks.measure import empty_the_cache, report
from benchmarks.page import table
from codonmesh import load_network
from codonmesh.flow.lut_count import budget_luts

DWN = {700: "97.1% in 692", 1400: "97.9% in 1,413", 3500: "98.3% in about 4,082"}


def trained(mnist, options, seed):
    """The accuracy, the budget's count, the count with the encoder, and the CPU seconds."""
    empty_the_cache()
    found, cost = report("train", mnist, *options.split(), "--seed", seed, "-o", "net.npz")
    return found["accuracy"], found["luts"], budget_luts(load_network("net.npz"), 8), cost.cpu


def row(mnist, options, seeds=3, peer=""):
    runs = [trained(mnist, f"--lut-budget {options}", seed) for seed in range(seeds)]
    scores, luts, with_encoder, seconds = zip(*runs, strict=True)
    each = f"{100 * min(scores):.2f} to {100 * max(scores):.2f}" if seeds > 1 else "one seed"
    counts = "" if "--features" in options else max(luts), max(with_encoder)
    return [
        f"`{options}`",
        f"{np.mean(scores):.2%} ({each})",
        *counts,
        round(np.mean(seconds)),
        peer,
    ]


def figures(mnist):
    rows = [row(mnist, f"{budget} --augment 0", peer=peer) for budget, peer in DWN.items()]
    rows += [row(mnist, budget) for budget in map(str, DWN)]
    rows.append(row(mnist, "1400 --features 8", seeds=1))
    header = "`--lut-budget` | Mean of 3 seeds | Most LUTs | With the encoder | CPU s | DWN, quoted"
    yield table(header, rows)
