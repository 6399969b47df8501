"""Large jobs

Whole commands on large inputs. `digits.npz` has 266 CNs, and is placed anew for each point of
`explore`. `million.csv` has a million rows of 16 numbers and an identifier, in 113 MB; `long.csv`
has 100,000 rows in 2 MB, with one cell of 12,000 characters.
"""

from pathlib import Path

import numpy as np

from benchmarks.measure import codonmesh, in_new_process, report
from benchmarks.page import table

ROWS, COLUMNS = 1_000_000, 16
COMMANDS = (
    "area --cns 1000000 --fan-in 1024",
    "area digits.npz",
    "area digits.npz --report report.html",
    "explore",
    "explore --cns 1000000 --fan-in 1024",
    "explore digits.npz",
    "train million.csv -o net.npz",
    "eval net.npz million.csv",
    "train long.csv -o net.npz",
    "eval net.npz long.csv",
)


def write_million(path):
    x = np.random.default_rng(0).normal(size=(ROWS, COLUMNS))
    labels = (x[:, 0] * x[:, 1] > 0).astype(int) + (x[:, 2] + x[:, 3] > 0)
    header = ",".join(["id", *(f"x{column}" for column in range(COLUMNS)), "class"])
    table = np.column_stack([np.arange(ROWS), x, labels])
    np.savetxt(path, table, ["%d", *["%.3f"] * COLUMNS, "%d"], ",", header=header, comments="")


def write_long_cell(path):
    sizes = np.random.default_rng(0).normal(size=100_000)
    lines = [f"{x:.4f},note {row % 9999},{'ab'[int(x > 0)]}" for row, x in enumerate(sizes)]
    path.write_text("\n".join(["size,note,kind", *lines, f"1,{'x' * 12_000},b"]))


def figures():
    codonmesh("train", "digits", "--hidden", 256, "--epochs", 3, "-o", "digits.npz")
    # What this process holds would count towards its children's peaks.
    in_new_process(write_million, Path("million.csv"))
    in_new_process(write_long_cell, Path("long.csv"))
    rows = []
    for command in COMMANDS:
        found, cost = report(*command.split())
        rows.append([f"`{command}`", len(found.get("points", ())) or "", *cost.cells])
    yield table("Command | Points priced | CPU s | MiB", rows)
