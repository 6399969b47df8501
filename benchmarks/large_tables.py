"""Time and memory of `train` and `eval` on a million rows, and on a small file with one long cell.

Usage: python benchmarks/large_tables.py
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measure import codonmesh

ROWS, COLUMNS = 1_000_000, 16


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


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        data, network = Path(folder, "data.csv"), Path(folder, "net.npz")
        # A child starts with the peak memory of this process, so the small file comes first.
        for name, write in (("One long cell", write_long_cell), ("A million rows", write_million)):
            write(data)
            report, cost = codonmesh("train", data, "-o", network, "--json")
            print(f"{name}, {data.stat().st_size / 1e6:.1f} MB")
            print(f"  train  {cost}; {json.loads(report)['accuracy']:.2%} right")
            print(f"  eval   {codonmesh('eval', network, data)[1]}")
