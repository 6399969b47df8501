"""A 2×2 mesh's clock rate on an ECP5, and the images that a classifier's mesh takes in a second.

Usage: python benchmarks/fpga_clock.py [--seed N] [--speed-grade N] [NETWORK MNIST_FOLDER]
"""

import argparse
import json

from measure import codonmesh

LANES = 5


def build(given, *design):
    words = ["fpga", *design, "--speed-grade", given.speed_grade, "--seed", given.seed]
    output, cost = codonmesh(*words, "--json")
    built = json.loads(output)
    print(f"codonmesh {' '.join(words)}: {cost}")
    print("  {device}: {luts:,} LUTs, {block_rams} block RAMs".format(**built), end=" ")
    print("({table_block_rams} for tables)".format(**built))
    print("  {fmax_mhz:.1f} MHz, set by {critical_path}".format(**built), flush=True)
    return built["fmax_mhz"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("classifier", nargs="*", metavar="NETWORK MNIST_FOLDER")
    parser.add_argument("--seed", default="0")
    parser.add_argument("--speed-grade", default="6")
    given = parser.parse_args()
    if given.classifier:
        network, images = given.classifier
        design = [network, "--lanes", str(LANES)]
        mhz = build(given, *design)
        run = json.loads(codonmesh("sim", *design, "--inputs", images, "--json")[0])
        clocks = run["clocks_per_vector"]
        print(f"  {clocks:.2f} clocks for each of {run['vectors']:,} images", end=", ")
        print(f"{run['mismatches']} mismatches: {mhz / clocks:.2f} million a second")
    else:
        build(given, "--cns", "256", "--fan-in", "32", "--mesh", "2x2")
