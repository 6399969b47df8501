"""The KEEL tables on which no default was chosen."""

from sklearn.model_selection import StratifiedShuffleSplit

from codonmesh.flow.data import load_dataset

TABLES = {
    "balanced": (
        "australian bands bupa contraceptive hayes-roth heart ionosphere iris led7digit magic "
        "mammographic marketing monk-2 optdigits penbased ring satimage tae texture titanic "
        "twonorm wdbc wine wisconsin"
    ),
    "imbalanced": (
        "abalone9-18 abalone19 car-good cleveland-0_vs_4 dermatology-6 flare-F "
        "kr-vs-k-zero_vs_eight new-thyroid1 page-blocks0 poker-8_vs_6 shuttle-c0-vs-c4 "
        "winequality-red-4 winequality-white-3_vs_7"
    ),
}


def tables(keel, kind="balanced"):
    return {
        name: load_dataset(keel / kind / "raw" / f"{name}.dat") for name in TABLES[kind].split()
    }


def repeats(data, most):
    """How many splits to score. One is enough for a large table."""
    return most if len(data) <= 2000 else 1


def splitter(data, most):
    return StratifiedShuffleSplit(repeats(data, most), test_size=0.25, random_state=0)


def lead_cells(leads):
    """The number of tables, our mean lead over them, and the tables at each end."""
    ranked = sorted(leads, key=leads.get)
    best, worst = (
        ", ".join(f"{name} {leads[name]:+.1f}" for name in names)
        for names in (ranked[:-4:-1], ranked[:4])
    )
    return len(leads), f"{sum(leads.values()) / len(leads):+.2f}", best, worst
