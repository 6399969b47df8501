"""The options that say how to read a CSV and how to train."""

from codonmesh.flow.cli.options.groups import numbers, option

CSV_OPTIONS = {
    "label": option(str, "A CSV's label column, by name or number. Default: the last.", "COLUMN"),
    "ignore": option(list[str], "Leave a CSV column out. May be repeated.", "COLUMN"),
    "header": option(
        bool, "Whether a CSV has a header, if in doubt.", None, "--header/--no-header"
    ),
    "decimal": option(str, "A CSV's decimal mark, if in doubt.", "point|comma"),
    "encoding": option(str, "A CSV's character set, such as cp1252. Default: UTF-8.", "NAME"),
}

TRAINING_OPTIONS = {
    "text": option(list[str], "Read a CSV column as categories. May be repeated.", "COLUMN"),
    "test": option(str, "Labelled data to score on, in place of held-out rows.", "DATA"),
    "holdout": option(float, "The share of rows held out for scoring. Default: 0.25.", "SHARE"),
    "method": option(
        str, "gradient (default) or hc; for a memory: hc, least-squares, logistic, search.", "NAME"
    ),
    "codons": option(
        int, "Codons per CN; with --hidden, per hidden CN. Default: 256, or to suit a field.", "N"
    ),
    "order": option(int, "Taps per codon. Default: 6; 4 with --hidden or for a memory.", "N"),
    "bits": option(int, "Bits per table entry. Default: 4.", "N"),
    "hidden": numbers(
        "CNs in a hidden level, or in each of several: 256,64.", "N[,N]", ",", "256 or 256,64"
    ),
    "output_codons": option(int, "Codons per class CN. Default: one per hidden CN.", "N"),
    "fan_in": option(int, "Keep each CN to a receptive field of this many bits.", "N"),
    "select": option(
        str,
        "How fields are chosen. Default: nearest for pictures, else random.",
        "aoa|nearest|random",
    ),
    "luts": option(int, "For FPGAs: this many single LUTs, whose ones each class counts.", "N"),
    "thresholds": option(int, "Most bits per number. Default: 15; 1 to 7 for pixels.", "N"),
    "image": numbers(
        "Read each row as a picture of this shape, such as 28x28.",
        "HxW[xC]",
        "[x×]",
        "28x28 or 32x32x3",
    ),
    "augment": option(float, "How strongly pictures are warped: 0 is not, 1 suits MNIST.", "X"),
    "prune": option(float, "Start with this many times the codons, and keep the best.", "X"),
    "epochs": option(int, "Passes over the data. Default: to suit its size.", "N"),
    "seed": option(int, "The same seed gives the same network. Default: 0.", "N"),
}
