"""A scikit-learn classifier whose predictions are those of the integer network that a chip runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from codonmesh.flow import lut_count
from codonmesh.model.dataset import Dataset, label_text, text_array
from codonmesh.model.encoding.formats import Features
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import evaluate
from codonmesh.model.files import PathLike
from codonmesh.model.fixed_point import fixed_point
from codonmesh.model.learning.defaults import deviation, ready_to_learn
from codonmesh.model.learning.lessons import Lessons
from codonmesh.model.learning.rate import rate_for
from codonmesh.model.learning.rule import learning_of, teach
from codonmesh.model.netfile import save_network
from codonmesh.model.support.arguments import those_of
from codonmesh.model.tasks.classes import Classes
from codonmesh.model.training.fit import fit_classifier
from codonmesh.model.training.recipe import Recipe, Selection
from codonmesh.model.training.weights import ClassWeight

# Counting is the quickest way to a network, whose tables are then cleared.
_BLANK = {"method": "hc", "wiring": "random", "epochs": None, "augment": None}
_NEED_FIT = ("hidden", "luts", "lut_budget", "select", "prune")
_LOGITS_IN_MARGIN = 3


@dataclass(kw_only=True, eq=False, repr=False)
class CodonClassifier(ClassifierMixin, BaseEstimator):
    """A network of lookup-table neurons over thermometer codes of numeric features.

    NaN is a missing value. A parameter that is None is chosen from the data.

    Parameters
    ----------
    method
        "gradient", or "hc", the paper's rule of counting.
    codons
        Codons per CN; with `hidden`, per hidden CN.
    order
        Taps per codon.
    bits
        Bits per table entry.
    hidden
        The CNs of a hidden level, or of each of several.
    output_codons
        With `hidden`: codons per class CN.
    share
        Hidden CNs that share taps.
    fan_in
        Keep each CN to a receptive field of this many bits.
    select
        How fields are chosen: "aoa", "nearest", "random", or a function.
    luts
        For FPGAs: this many single LUTs, whose ones each class counts.
    lut_budget
        For FPGAs: the most 6-input LUTs for the whole design.
    features
        As for `ChipOptions`: answer as hardware that takes the columns so.
    wiring
        Whether taps are "learned", "fixed", or "random", which ignores the labels.
    thresholds
        The most input bits for one number.
    image
        Read each row as a flattened picture of this shape.
    augment
        How strongly pictures are warped, 0 to 4.
    prune
        Start with this many times the codons, and keep the best.
    epochs
        Passes over the data.
    class_weight
        "balanced" makes each class count equally; or a weight for each class.
    learning_bits
        For `partial_fit`: the signed width at which entries saturate.
    margin
        For `partial_fit`: a row moves entries unless its class leads by more.
    move_one_in
        For `partial_fit`: each codon moves for one row in so many.
    random_state
        Chooses the taps, the batches, and those rows.

    Attributes
    ----------
    network_ : Network
        The integer network, with its encoder and class names, ready to export.
    encoder_ : Encoder
        What turns features into the network's input bits.
    classes_ : ndarray
        The class of each output CN.
    luts_ : int or None
        With `lut_budget`, the 6-input LUTs that the whole design takes.
    """

    method: str = "gradient"
    codons: int | None = None
    order: int | None = None
    bits: int | None = None
    hidden: int | Sequence[int] = 0
    output_codons: int | None = None
    share: int | None = None
    fan_in: int | None = None
    select: Selection | None = None
    luts: int | None = None
    lut_budget: int | None = None
    features: Features | None = None
    wiring: str | None = None
    thresholds: int | None = None
    image: Sequence[int] | None = None
    augment: float | None = None
    prune: float | None = None
    epochs: int | None = None
    class_weight: ClassWeight | None = None
    learning_bits: int | None = None
    margin: int | None = None
    move_one_in: int | None = None
    random_state: int | np.random.RandomState | None = 0

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the encoder and the network to every row of X, (rows, features).

        A row of weight 2 counts as two such rows do.
        """
        values, labels = validate_data(self, X, y, ensure_all_finite="allow-nan")
        check_classification_targets(labels)
        self._train(values, labels, np.unique(labels), y, sample_weight)
        return self

    def _recipe(self, **changes: Any) -> Recipe:
        return Recipe(**those_of(Recipe, self.get_params(deep=False)) | changes)

    def _train(
        self,
        values: np.ndarray,
        labels: np.ndarray,
        classes: np.ndarray,
        y: ArrayLike,
        sample_weight: ArrayLike | None,
        **changes: Any,
    ) -> None:
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(1 << 31)
        recipe = self._recipe(seed=int(seed), **changes)
        names = text_array([label_text(value) for value in classes.tolist()])
        columns, label = list(getattr(self, "feature_names_in_", ())), getattr(y, "name", None)
        named = names[np.searchsorted(classes, labels)]
        dataset = Dataset(values, named, columns, label=str(label or ""))
        task = replace(Classes.of_labels(Dataset(np.zeros((len(names), 1)), names)), names=names)
        fit = fit_classifier(dataset, recipe, sample_weight, task, lut_count.budget_luts)
        self.network_, self.encoder_, self.classes_ = fit.network, fit.encoder, classes
        self.luts_ = fit.luts
        self._logit_scale, self._seed = fit.scale, recipe.seed
        self._fixed_point = fixed_point(fit.network, recipe.features) if recipe.features else None

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Teach the rows of X in their order, by the rule that a chip learns by.

        After `fit` it goes on from that network. Otherwise the first call needs all the `classes`,
        and starts from blank tables on random taps. Its rows set the thresholds, so they should
        span each feature's range.
        """
        is_first = not hasattr(self, "network_")
        if is_first and classes is None:
            raise InputError("classes must be passed on the first call to partial_fit")
        known = np.unique(classes) if is_first and classes is not None else self.classes_
        if classes is not None and not np.array_equal(np.unique(classes), known):
            raise InputError(f"`classes` must stay {known.tolist()}")
        if self.class_weight:
            raise InputError("`class_weight` does not apply to partial_fit, where rows count alike")
        values, labels = validate_data(self, X, y, reset=is_first, ensure_all_finite="allow-nan")
        check_classification_targets(labels)
        if strange := set(labels.tolist()) - set(known.tolist()):
            raise InputError(f"y has {strange.pop()!r}, which is not among {known.tolist()}")
        if is_first:
            self._recipe().refuse("to partial_fit before any fit", *_NEED_FIT)
            self._train(values, labels, known, y, None, **_BLANK)
        bits = self.learning_bits or (self.bits if is_first else None)
        settings = bits, self.margin, self.move_one_in, self._seed % (1 << 32)
        rows, targets = self._encoded(values), np.searchsorted(known, labels)
        is_set = is_first or self.margin is not None or self.move_one_in is not None
        rate = 1 if is_set else rate_for(self.network_, Lessons(rows, targets, targets), bits)
        ready = ready_to_learn(self.network_, *settings, is_first, rate)
        if is_first:
            self._logit_scale = _LOGITS_IN_MARGIN / max(1, learning_of(ready).margin)
        elif rescaled := deviation(ready.levels[-1]):
            self._logit_scale *= deviation(self.network_.levels[-1]) / rescaled
        self.network_, self.luts_ = teach(ready, rows, targets).network, None
        return self

    def encode(self, X: ArrayLike) -> np.ndarray:
        """The input bits (rows, inputs) that the network, or a chip, reads for X."""
        check_is_fitted(self)
        return self._encoded(validate_data(self, X, reset=False, ensure_all_finite="allow-nan"))

    def _encoded(self, values: np.ndarray) -> np.ndarray:
        if self._fixed_point:
            return self._fixed_point.input_bits(self._fixed_point.encode(Dataset(values)))
        return self.encoder_.encode(Dataset(values))

    def _sums(self, X: ArrayLike) -> np.ndarray:
        bits = self.encode(X)
        return evaluate(self.network_, bits).sums.astype(np.float64)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class whose CN has the greatest sum. Ties go to the first, as on the chip."""
        winners = self._sums(X).argmax(axis=1)
        return self.classes_[winners]

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Each class's sum; for two classes, the second's lead over the first."""
        sums = self._sums(X)
        return sums[:, 1] - sums[:, 0] if sums.shape[1] == 2 else sums

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """A softmax of the sums, on the scale that gradient descent fits. It is not calibrated."""
        sums = self._sums(X)
        odds = np.exp((sums - sums.max(axis=1, keepdims=True)) * self._logit_scale)
        return odds / odds.sum(axis=1, keepdims=True)

    def save(self, path: PathLike) -> None:
        """Write the network file that `codonmesh verilog`, `sim`, `area` and `eval` read."""
        check_is_fitted(self)
        save_network(self.network_, path)
