"""Learning patterns

The random patterns that a memory of 256 CNs recalls to 1% of its bits, from probes with 10%
flipped. Each CN has a fan-in of 64 and 48 codons of order 4, with the same taps in every row. The
model finds the count, going up until recall fails: by 1 for HC, and by 5 for the rule, which starts
from blank tables. The Verilog is then loaded with HC's tables or takes all the lessons, and answers
2,000 new probes. The settings were chosen on other patterns.
"""

from itertools import count, takewhile

import numpy as np

from benchmarks.page import table
from codonmesh import ChipOptions, export_verilog, learn, simulate
from codonmesh.model.memory import balanced_codes, store
from codonmesh.model.noise import corrupt
from codonmesh.model.recall import measure_recall

PATTERNS = balanced_codes(256, 256, np.random.default_rng(2027))
WRONG_BITS, NOISE, PROBES = 0.01, 0.1, 2000
# The options of `learn`, and the first count to try.
RULES = [({"passes": 20}, 70), ({"passes": 600, "noise": 0.05, "margin": 100}, 140)]


def programmed(held, **rule):
    memory = store(PATTERNS[:held], method="hc", fan_in=64)
    return learn(memory, PATTERNS[:held], blank=True, **rule) if rule else memory


def capacity(first, step, **rule):
    def is_recalled(held):
        found = programmed(held, **rule)
        recall = found.scores if rule else measure_recall(found, PATTERNS[:held], noise=NOISE)
        return recall.output_noise <= WRONG_BITS

    return max(takewhile(is_recalled, count(first, step)))


def probed(network, held, mismatches=0):
    """The cells for the bits that the Verilog gets wrong, and for all its mismatches."""
    wanted = np.resize(PATTERNS[:held], (PROBES, 256))
    run = simulate(network, corrupt(wanted, NOISE, np.random.default_rng(1)), rtl="chip")
    return f"{np.mean(run.result.bits != wanted):.2%}", mismatches + run.mismatches


def figures():
    counted = capacity(20, 1)
    export_verilog(programmed(counted), "chip", ChipOptions("4x4", 2, learning=True))
    rows = [["HC", counted, "1.0", *probed(programmed(counted), counted)]]
    for rule, first in RULES:
        held = capacity(first, 5, **rule)
        got = programmed(held, rtl="chip", **rule)
        name = " ".join(f"--{key} {value}" for key, value in rule.items())
        cells = probed(got.network, held, got.mismatches)
        rows.append([f"`learn --blank {name}`", held, f"{held / counted:.1f}", *cells])
    yield table("Rule | Patterns | Times HC's | Bits wrong in the RTL | Mismatches", rows)
