"""MNIST in memory

Accuracy for the size of the tables. Each network is trained on all 60,000 images with augmentation
and seed 0, and scored once on the 10,000 test images; the defaults were chosen on a sixth of the
training images. The standard error is about 0.1 point for MNIST and 0.3 for Fashion-MNIST. Peers'
figures are quoted, DWN's second-hand.
"""

from benchmarks.measure import report
from benchmarks.page import table

# The network that other benchmarks put on chips.
SMALL = "--codons 204 --order 6 --bits 2"
JOBS = [
    ("MNIST", SMALL, "ULEEN: 98.46% in 262 KiB"),
    ("MNIST", "--codons 838 --order 6 --bits 2", ""),
    ("MNIST", "--luts 3970", ""),
    ("Fashion-MNIST", "", "wisardpkg: 83.2%"),
    ("Fashion-MNIST", "--luts 4000 --thresholds 3 --augment 0.15", "DWN: 89.01%"),
]


def figures(mnist, fashion):
    rows = []
    for name, options, peer in JOBS:
        data = mnist if name == "MNIST" else fashion
        found, cost = report("train", data, *options.split(), "-o", "net.npz")
        sizes = (f"{found[key] / 1024:.1f}" for key in ("table_bytes", "tap_bytes"))
        shown = f"`{options}`" if options else "none"
        rows.append([name, shown, f"{found['accuracy']:.2%}", *sizes, round(cost.cpu), peer])
    yield table("Data | Options | Accuracy | KiB of tables | KiB of taps | CPU s | Peer", rows)
