"""The options that say how to read a CSV and how to train."""

from codonmesh.flow.cli.options.groups import headed, numbers, option

DATA_HELP = (
    "`digits`; a table (CSV, Excel, Parquet, ARFF, JSON records or libsvm); arrays x and y (.npz, "
    ".mat or HDF5); or a folder with a table or a folder of pictures for each class, or of Parquet "
    "or IDX files."
)

CSV_OPTIONS = headed(
    "Reading data",
    {
        "label": option(
            str,
            "The label column, by name or number. Default: label, class or target; else the last.",
            "COLUMN",
        ),
        "ignore": option(list[str], "Leave a column out. May be repeated.", "COLUMN"),
        "missing": option(
            list[str], "A further word for a gap, such as -999. May be repeated.", "WORD"
        ),
        "header": option(
            bool, "Whether a table has a header, if in doubt.", None, "--header/--no-header"
        ),
        "separator": option(
            str, "What stands between a CSV's cells, if in doubt.", "CHARACTER|tab"
        ),
        "decimal": option(str, "A CSV's decimal mark, if in doubt.", "point|comma"),
        "dates": option(
            str, "How to read 01/02/2024, if in doubt.", "day-first|month-first|year-first"
        ),
        "encoding": option(str, "A CSV's character set, such as cp1252. Default: UTF-8.", "NAME"),
        "sheet": option(str, "The sheet of a workbook, if several hold tables.", "NAME"),
        "any_scale": option(
            bool, "Take new data even if its values are far from training's.", None, "--any-scale"
        ),
    },
)

TRAINING_OPTIONS = {
    **headed(
        "Reading data",
        {
            "text": option(list[str], "Read a column as categories. May be repeated.", "COLUMN"),
            "keep": option(
                list[str], "Learn from a column that would be left out. May be repeated.", "COLUMN"
            ),
            "image": numbers(
                "Read each row as a picture of this shape, such as 28x28.",
                "HxW[xC]",
                "[x×]",
                "28x28 or 32x32x3",
            ),
        },
    ),
    **headed(
        "The split",
        {
            "test": option(str, "Labelled data to score on, in place of held-out rows.", "DATA"),
            "holdout": option(
                float, "The fraction of rows held out for scoring. Default: 0.25.", "FRACTION"
            ),
            "group": option(
                list[str], "Keep rows with one value on one side, such as a person's.", "COLUMN"
            ),
            "split": option(
                str,
                "Hold out random rows, or whole stretches. Default: to suit the data.",
                "random|blocks",
            ),
            "task": option(
                str, "Take the labels for classes, even if they look like a quantity.", "classes"
            ),
        },
    ),
    **headed(
        "The network",
        {
            "codons": option(
                int,
                "Codons per CN; with --hidden, per hidden CN. Default: 256, or to suit a field.",
                "N",
            ),
            "order": option(
                int, "Taps per codon. Default: 6; 4 with --hidden or for a memory.", "N"
            ),
            "bits": option(int, "Bits per table entry. Default: 4.", "N"),
            "hidden": numbers(
                "CNs in a hidden level, or in each of several: 256,64.",
                "N[,N]",
                ",",
                "256 or 256,64",
            ),
            "output_codons": option(int, "Codons per class CN. Default: one per hidden CN.", "N"),
            "share": option(
                int,
                "Hidden CNs, or a memory's, that share taps. Default: up to 16, if it is free.",
                "N",
            ),
            "fan_in": option(int, "Keep each CN to a receptive field of this many bits.", "N"),
            "select": option(
                str,
                "How fields are chosen. Default: nearest for pictures, else from the labels.",
                "aoa|nearest|random",
            ),
            "thresholds": option(
                int, "Most bits per number. Default: 31 or 63; 1 to 7 for pixels.", "N"
            ),
            "luts": option(
                int, "For FPGAs: this many single LUTs, whose ones each class counts.", "N"
            ),
            "lut_budget": option(
                int,
                "For FPGAs: the most 6-input LUTs for the whole direct design, counting included.",
                "N",
            ),
        },
    ),
    **headed(
        "Learning",
        {
            "method": option(
                str,
                "gradient (default) or hc; for a memory: hc, least-squares, logistic, search.",
                "NAME",
            ),
            "class_weight": option(str, "Make each class count equally, however rare.", "balanced"),
            "wiring": option(
                str,
                "Whether taps move; random ones ignore the labels. "
                "Default: learned for LUTs or few codons.",
                "learned|fixed|random",
            ),
            "augment": option(
                float, "How strongly pictures are warped: 0 is not, 1 suits MNIST.", "X"
            ),
            "prune": option(
                float, "Start with this many times the codons, and keep the best.", "X"
            ),
            "epochs": option(int, "Passes over the data. Default: to suit its size.", "N"),
            "seed": option(int, "The same seed gives the same network. Default: 0.", "N"),
        },
    ),
}
