"""Programming a network from a user's data, and scoring it on what it has not seen."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.flow.data import Data, load_patterns
from codonmesh.flow.readers.keywords import ReadKeywords
from codonmesh.flow.split import Split, split_data
from codonmesh.flow.split_notes import SplitNotes
from codonmesh.flow.train_keywords import MemoryKeywords, SplitKeywords, TrainKeywords
from codonmesh.model.data.inputs import Inputs
from codonmesh.model.data.reading import DATE
from codonmesh.model.data.schema import Schema
from codonmesh.model.data.scores import Scores
from codonmesh.model.encoding.formats import Features, features_words
from codonmesh.model.errors import InputError
from codonmesh.model.files import PathLike
from codonmesh.model.memory import store
from codonmesh.model.memory.shared_taps import store_shared_if_as_good
from codonmesh.model.metadata import metadata_of
from codonmesh.model.netfile import check_network_path, save_network
from codonmesh.model.network import Network, packed_bits
from codonmesh.model.recall import measure_recall
from codonmesh.model.support.arguments import checked_arguments, those_of
from codonmesh.model.support.words import Facts, counted, listed
from codonmesh.model.training.plan import check_size
from codonmesh.model.training.recipe import Recipe

_SHARED_OPTIONS = ("fan_in", "codons", "order", "bits", "seed", "hidden")


@dataclass(frozen=True, eq=False, repr=False)
class Trained(Facts):
    """A classifier, and the `scores` of its integer tables on rows that it never saw.

    `test` has all the test rows, of which `copies` were trained on too and are not scored. If that
    leaves none, `scores` is None. `seen` marks test data that has nothing but training rows.
    `repeats` marks data that allows so few rows that equal ones are not taken for copies.
    `all_rows` are scores that count the copies too. `split` says how the test rows were chosen.
    `rows` were trained on, as the kind of data `taken_for`.
    `missing` counts cells with no value in all the data, and `unlabelled` the rows left out for
    want of a label. `skipped` names the columns that were left out, and `untapped` those that no
    codon reads. With a budget, the design takes `luts`, with the encoder for any `features`.
    """

    network: Network
    scores: Scores | None
    test: Inputs
    rows: int
    taken_for: str
    split: SplitNotes
    all_rows: Scores
    copies: int = 0
    seen: bool = False
    repeats: bool = False
    wire_length: float | None = None
    missing: int = 0
    unlabelled: int = 0
    skipped: list[str] = field(default_factory=list)
    untapped: list[str] = field(default_factory=list)
    luts: int | None = None
    features: Features | None = None

    @property
    def accuracy(self) -> float | None:
        return None if self.scores is None else self.scores.accuracy

    def summary(self) -> dict[str, Any]:
        task = self.test.task
        return {
            **(self.scores.summary() if self.scores else dict.fromkeys(task.score_keys)),
            f"{task.measure}_all_test_rows": self.all_rows.value,
            **self.split.summary(),
            "training_vectors": self.rows,
            "test_vectors": 0 if self.scores is None else self.scores.rows,
            "test_rows_trained_on": self.copies,
            "tested_on_training_rows": self.seen,
            "repeats_expected": self.repeats,
            "taken_for": self.taken_for,
            "label_column": metadata_of(self.network).label or None,
            **task.summary(),
            **_network_summary(self.network),
            "luts": self.luts,
            "wire_length": self.wire_length,
            "missing_values": self.missing,
            "unlabelled_rows": self.unlabelled,
            "unused_columns": [*self.skipped, *self.untapped],
        }

    def facts(self) -> dict[str, str]:
        network = self.network
        facts = {
            "Trained on": f"{counted(self.rows, 'row')} of {self.test.task.title}, "
            f"as {counted(network.inputs, 'input bit')}",
            "Input type": self._input_type(),
        }
        if label := metadata_of(network).label:
            facts["Label"] = f"the column {label!r}"
        facts |= self.accuracy_facts()
        facts |= _size_facts(network)
        if self.luts is not None:
            facts["LUTs"] = f"{self.luts:,} of 6 inputs, by synthesis, " + (
                f"with the encoder for {features_words(self.features)}"
                if self.features
                else "without the encoder"
            )
        pictures = self.taken_for == "pictures"
        others = {
            "Equal rows": self.repeats and "may be on both sides, since the columns allow so few",
            "Wire length": self.wire_length and f"{self.wire_length:.2f} pixels on average",
            "Missing values": self.missing and f"{self.missing:,}",
            "Rows with no label": self.unlabelled and f"{self.unlabelled:,}, left out",
            "Columns left out": self.split.left_out(self.skipped),
            "Columns not tapped": not pictures and listed(self.untapped, 20),
            "Pixels not tapped": pictures and self.untapped and f"{len(self.untapped):,}",
        }
        return facts | {name: str(text) for name, text in others.items() if text}

    def accuracy_facts(self) -> dict[str, str]:
        """The accuracy, and the lines that say what it is worth."""
        scores, all_rows = self.scores, self.all_rows
        headline = f"not known: all {self.copies:,} test rows were trained on"
        if scores:
            rows = counted(scores.rows, "row") + (", the very ones" if self.seen else " not")
            headline = f"{scores.headline} on {rows} trained on"
            headline += f", with {features_words(self.features)}" if self.features else ""
        facts = {all_rows.title: headline}
        if self.copies:
            facts["All test rows"] = (
                f"{all_rows.headline}, with the {self.copies:,} that were trained on"
            )
        return facts | self.split.facts(scores) | (scores.facts() if scores else {})

    def _input_type(self) -> str:
        schema, encoder = Schema.of_network(self.network), metadata_of(self.network).encoder
        assert encoder
        shape = " × ".join(map(str, schema.reading.shape))
        if self.taken_for == "pictures":
            return f"pictures of {shape}"
        if self.taken_for == "channels":
            return f"channels of {shape}, each with its own thresholds, not pictures"
        dates = sum(unit == DATE for unit in schema.reading.units.values())
        text = int(encoder.text.sum())
        kinds = {"numbers": schema.width - dates - text, "dates": dates, "categories": text}
        parts = (f"{counted(n, 'column')} of {kind}" for kind, n in kinds.items() if n)
        return f"table: {', '.join(parts)}"


@dataclass(frozen=True, eq=False, repr=False)
class TrainedMemory(Facts):
    """An associative memory that holds this many `patterns`, and its recall from noisy probes.

    `accuracy` is the fraction of output bits that are right, and `exact` that of whole patterns.
    """

    network: Network
    patterns: int
    accuracy: float
    exact: float
    noise: float

    def summary(self) -> dict[str, Any]:
        figures = {name: value for name, value in vars(self).items() if name != "network"}
        method = metadata_of(self.network).method
        return {**figures, "method": method, **_network_summary(self.network)}

    def facts(self) -> dict[str, str]:
        stored = f"{counted(self.patterns, 'pattern')} of {counted(self.network.inputs, 'bit')}"
        return {
            "Stored": f"{stored}, by the method {metadata_of(self.network).method}",
            "Recall": f"{self.accuracy:.2%} of bits right and {self.exact:.2%} of patterns exact, "
            f"from fresh probes at noise {self.noise:g}",
            **_size_facts(self.network),
        }


def _network_summary(network: Network) -> dict[str, Any]:
    """A network's size. `tap_bytes` is its taps, bit-packed, each an index into the state."""
    taps = sum(level.taps.size for level in network.levels)
    return {
        "inputs": network.inputs,
        "levels": [
            {
                "cns": each.cns,
                "codons": each.codons,
                "order": each.order,
                "bits": each.entry_bits,
                "share": each.sharing,
            }
            for each in network.levels
        ],
        "table_bytes": network.table_bytes,
        "tap_bytes": -(-taps * packed_bits(0, network.state_bits - 1) // 8),
    }


def _size_facts(network: Network) -> dict[str, str]:
    def size(count: int) -> str:
        return counted(count, "byte") if count < 512 else f"{count / 1024:,.1f} KiB"

    facts = {
        f"Level {number}": f"{counted(level.cns, 'CN')} × {counted(level.codons, 'codon')} "
        f"of order {level.order}, {level.entry_bits}-bit entries"
        + (f", taps shared by {level.sharing:,}" if level.sharing > 1 else "")
        for number, level in enumerate(network.levels)
    }
    tables, taps = size(network.table_bytes), size(_network_summary(network)["tap_bytes"])
    return facts | {"Memory": f"{tables} of tables, {taps} of taps"}


@checked_arguments
def train(
    data: Data,
    y: ArrayLike | None = None,
    *,
    features: Features | None = None,
    output: PathLike | None = None,
    **options: Unpack[TrainKeywords],
) -> Trained:
    """Train a classifier, and score its integer tables on rows that it never saw.

    Parameters
    ----------
    data
        A path, "digits", an array, a data frame, or a pair (x, y).
    y
        The labels, if `data` does not hold them.
    features
        As for `ChipOptions`: score as hardware that takes the columns so. With `lut_budget`, the
        encoder's LUTs then count too.
    output
        The network file to write.
    """
    recipe = take_recipe({**options, "features": features})
    if isinstance(y, str):
        raise InputError(f'`y` must hold the labels; name their column with `label="{y[:40]}"`')
    if output is not None:
        check_network_path(output)
    parted = take_split(data if y is None else (data, y), recipe, options)
    fit = parted.fit(recipe)
    scored = parted.score(fit, recipe.features)
    if output is not None:
        save_network(scored.network, output)
    dataset, titles = parted.dataset, parted.dataset.titles()
    untapped = np.setdiff1d(np.arange(dataset.width), fit.encoder.source)
    return Trained(
        scored.network,
        scored.scores,
        scored.inputs,
        rows=len(parted.training),
        taken_for=dataset.kind,
        split=parted.notes(),
        all_rows=scored.all_rows,
        copies=int(parted.trained_on.sum()),
        repeats=parted.repeats,
        seen=parted.same_rows or scored.scores is None,
        wire_length=fit.wire_length,
        missing=dataset.missing + (0 if parted.holdout else parted.test.missing),
        unlabelled=int((~parted.labelled).sum()),
        skipped=list(dataset.skipped),
        untapped=[titles[at] for at in untapped],
        luts=fit.luts,
        features=recipe.features,
    )


def take_recipe(options: Mapping[str, Any]) -> Recipe:
    """The recipe among the keywords of `train`, checked."""
    recipe = Recipe(**those_of(Recipe, options))
    check_size(recipe)
    return recipe


def take_split(data: Data, recipe: Recipe, options: Mapping[str, Any]) -> Split:
    """The data, read and split as the keywords of `train` say."""
    reading, splitting = those_of(ReadKeywords, options), those_of(SplitKeywords, options)
    return split_data(data, recipe, reading, **splitting)


@checked_arguments
def train_memory(
    patterns: PathLike | ArrayLike,
    targets: PathLike | ArrayLike | None = None,
    *,
    output: PathLike | None = None,
    **given: Unpack[MemoryKeywords],
) -> TrainedMemory:
    """Program an associative memory, and measure its recall from noisy probes.

    Parameters
    ----------
    patterns
        Bits, (patterns, bits) or (patterns, height, width), or a `.npy` of them.
    targets
        What each pattern recalls. By default, itself.
    output
        The network file to write.
    """
    options: dict[str, Any] = dict(given)
    if options.get("codons") and "redundancy" in options:
        raise InputError("`redundancy` does not apply with `codons`; each sets the other")
    if output is not None:
        check_network_path(output)
    recipe = Recipe(**{name: options[name] for name in options.keys() & _SHARED_OPTIONS})
    options |= {name: getattr(recipe, name) for name in options.keys() & _SHARED_OPTIONS}
    options["hidden"] = recipe.hidden_levels
    stored = load_patterns(patterns, "patterns")
    wanted = None if targets is None else load_patterns(targets, "targets")
    share = options.pop("share", None)
    if share is None:
        network = store_shared_if_as_good(stored, wanted, **options)
    else:
        network = checked_arguments(store)(stored, wanted, share=share, **options)
    noise = options.get("noise", 0.1)
    recall = measure_recall(network, stored, wanted, noise=noise, seed=recipe.seed)
    if output is not None:
        save_network(network, output)
    return TrainedMemory(network, len(stored), recall.accuracy, recall.exact, noise)
