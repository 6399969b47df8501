"""Trains on a table with text, gaps and decimal commas, then classifies new rows from a CSV.

Usage: python examples/own_data.py [FOLDER]
"""

import sys
from pathlib import Path

import numpy as np

from codonmesh import predict, train
from codonmesh.model.encoding_guide import describe_encoding
from codonmesh.model.files import write_marked

TITLE = "Simulated pump readings"
LIMITS = {"piston": 6.0, "screw": 4.5, "vane": 3.0}


def write_readings(path, count, seed):
    """A table as a European spreadsheet saves it. Each kind of pump bears its own vibration."""
    rng, lines = np.random.default_rng(seed), [TITLE, "", "pump;vibration;temperature;state"]
    for pump in rng.choice(list(LIMITS), count):
        vibration, temperature = rng.uniform(1, 8), rng.normal(60, 10)
        state = "hot" if temperature > 70 else "worn" if vibration > LIMITS[pump] else "sound"
        reading = "" if rng.random() < 0.02 else f"{temperature:.1f}"
        lines.append(f"{pump};{vibration:.2f};{reading};{state}".replace(".", ","))
    write_marked(path, "\r\n".join(lines).encode("utf-8-sig"), TITLE.encode())


folder = Path(sys.argv[1] if len(sys.argv) > 1 else "out/own_data")
write_readings(folder / "pumps.csv", 800, seed=0)
write_readings(folder / "new.csv", 100, seed=1)

trained = train(folder / "pumps.csv", codons=64, output=folder / "pumps.npz")
print(f"{trained.accuracy:.1%} on held-out rows; {trained.missing} values were missing")

summary = predict(folder / "pumps.npz", folder / "new.csv", folder / "predictions.csv").summary()
print(f"{summary['accuracy']:.1%} on new rows, written to {folder / 'predictions.csv'}\n")
print(describe_encoding(trained.network))
