"""Accuracy on logs

Whether the accuracy that `train` prints is the one that later rows get. It trains on the first
three fifths of a log, and the rest is then scored. The logs are EEG eye state (Roesler), room
occupancy (Singh and others), WISDM's activities as features (Kwapisz, Weiss and Moore), and the 16
files of valve 1 in SKAB (Katser and Kozitsin), without `changepoint`.
"""

import pandas as pd

from benchmarks.page import table
from codonmesh import predict, train

# Each log's files and its label.
LOGS = {
    "EEG eye state": ("eeg.csv", "class"),
    "Room occupancy": ("occupancy.csv", "Room_Occupancy_Count"),
    "WISDM": ("wisdm.csv", "class"),
    "SKAB": ("skab/*.csv", "anomaly"),
}


def accuracies(paths, label):
    in_order = sorted(paths, key=lambda path: (len(path.name), path.name))
    rows = pd.concat(pd.read_csv(path, sep=None, engine="python", dtype=str) for path in in_order)
    rows, cut = rows.drop(columns="changepoint", errors="ignore"), len(rows) * 3 // 5
    at_random = train(rows.iloc[:cut], label=label, split="random")
    trained = train(rows.iloc[:cut], label=label)
    later = predict(trained.network, rows.iloc[cut:], any_scale=True)
    caution = ", with a caution" * ("Caution" in trained.accuracy_facts())
    printed = f"{trained.accuracy:.1%}, by {trained.split.kind}{caution}"
    return f"{at_random.accuracy:.1%}", printed, f"{later.accuracy:.1%}"


def figures(logs):
    rows = [[name, *accuracies(logs.glob(files), label)] for name, (files, label) in LOGS.items()]
    yield table("Log | A random split | Printed by default | The later rows", rows)
