"""A table with every kind of cell, and names that would break out of careless C or Verilog."""

import csv

import numpy as np

COLUMNS = ['temp */ "°C"', "temp */ °C", "mode??/", "codonmesh_load\\", "door", "label"]
MODES = ["idle", "%s\\n", 'say "hi", twice', "NA", "Ünï"]
CLASSES = ["ok", "=1+1", "*/ #include <nothing>", "a\nb", "0"]


def write_sensors(path, rows, seed=0, modes=MODES):
    """Numbers, categories and truth values, with gaps that are empty, words or -999."""
    rng = np.random.default_rng(seed)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for _ in range(rows):
            heat, load, mode = rng.normal(20, 5), rng.exponential(1e-3), rng.integers(len(modes))
            cells = [round(heat, 1), load, modes[mode], rng.integers(9), rng.random() < 0.5]
            label = CLASSES[int((heat > 20) + 2 * (mode > 1) + (load > 1e-3))]
            for column, gap in ((0, -999), (1, "NaN"), (2, "")):
                cells[column] = gap if rng.random() < 0.1 else cells[column]
            writer.writerow([*cells, label])
    return path
