"""The keywords of every function that trains. `Recipe` and `ReadOptions` check them."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from codonmesh.flow.data import Data
from codonmesh.flow.readers.keywords import ReadKeywords
from codonmesh.model.training.recipe import Selection
from codonmesh.model.training.weights import ClassWeight


class SplitKeywords(TypedDict, total=False):
    """Which rows are scored, and as what."""

    test: Annotated[Data | None, "Labelled data to score on, in place of held-out rows."]
    holdout: Annotated[float | None, "The fraction of the rows to hold out. Default: 0.25."]
    split: Annotated[
        str | None, '"random" or "blocks". By default, the one that the data calls for.'
    ]
    task: Annotated[
        str | None, '"classes" takes labels for classes, even if they look like amounts.'
    ]


class LearningKeywords(TypedDict, total=False):
    """How a classifier of any size learns. What is left out is chosen from the data."""

    order: Annotated[int | None, "Taps per codon. Default: 6, or 4 with `hidden`."]
    thresholds: Annotated[
        int | None, "The most input bits for one number. Default: 31 or 63; 1 to 7 for a pixel."
    ]
    image: Annotated[Sequence[int] | None, "Read each row as a picture of this shape, as (28, 28)."]
    augment: Annotated[float | None, "How strongly pictures are warped, 0 to 4. 1 suits MNIST."]
    epochs: Annotated[int | None, "Passes over the data."]
    class_weight: Annotated[
        ClassWeight | None, '"balanced" makes each class count equally; or a weight for each class.'
    ]
    wiring: Annotated[
        str | None,
        '"learned", "fixed", or "random", which chooses taps and thresholds without the labels.\n'
        "Default: learned for LUTs or few codons.",
    ]
    prune: Annotated[float | None, "Start with this many times the codons, and keep the best."]
    seed: Annotated[int, "Chooses the held-out rows, the taps and the batches. Default: 0."]


class SizeKeywords(TypedDict, total=False):
    """The size and the kind of a classifier. What is left out is chosen from the data."""

    method: Annotated[str, '"gradient" (the default), or "hc", the paper\'s rule of counting.']
    codons: Annotated[int | None, "Codons per CN; with `hidden`, per hidden CN. Default: 256."]
    bits: Annotated[int | None, "Bits per table entry. Default: 4."]
    hidden: Annotated[int | Sequence[int] | None, "The CNs of a hidden level, or of several."]
    output_codons: Annotated[int | None, "Codons per class CN. Default: one per hidden CN."]
    share: Annotated[int | None, "Hidden CNs that share taps. Default: up to 16, if that is free."]
    fan_in: Annotated[int | None, "Keep each CN to a receptive field of this many bits."]
    select: Annotated[
        Selection | None,
        'How fields are chosen: "aoa", "nearest", "random", or a function with the arguments of\n'
        "`select_fields` that follow its method.",
    ]
    luts: Annotated[int | None, "For FPGAs: this many single LUTs, whose ones each class counts."]
    lut_budget: Annotated[int | None, "For FPGAs: the most 6-input LUTs for the whole design."]


class BudgetKeywords(LearningKeywords, SplitKeywords, ReadKeywords, total=False):
    """The keywords of `train` that apply to a sweep of budgets."""


class TrainKeywords(SizeKeywords, BudgetKeywords, total=False):
    """The keywords of `train` and `run_flow`."""


class MemoryKeywords(TypedDict, total=False):
    """The size of an associative memory, and how it is programmed."""

    method: Annotated[
        str | None, '"hc" (the paper\'s rule), "least-squares", "logistic" or "search".'
    ]
    fan_in: Annotated[int | None, "Bits that each CN taps. Default: up to 256."]
    order: Annotated[int, "Taps per codon. Default: 4."]
    redundancy: Annotated[int, "Taps on each of a CN's bits. Default: 3."]
    codons: Annotated[int | None, "Codons per CN, in place of `redundancy`."]
    bits: Annotated[int | None, "Bits per table entry, or None for real numbers. Default: 4."]
    hidden: Annotated[int | Sequence[int] | None, "The CNs of a hidden level, or of several."]
    share: Annotated[int | None, "CNs that share taps. Default: up to 16, if recall is as good."]
    noise: Annotated[float, "The fraction of a probe's bits that will be wrong. Default: 0.1."]
    seed: Annotated[int, "Chooses the taps and the probes. Default: 0."]
