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
from codonmesh.model.evaluate import evaluate
from codonmesh.model.files import PathLike
from codonmesh.model.fixed_point import fixed_point
from codonmesh.model.netfile import save_network
from codonmesh.model.tasks.classes import Classes
from codonmesh.model.training.fit import fit_classifier
from codonmesh.model.training.recipe import Recipe, Selection
from codonmesh.model.training.weights import ClassWeight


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
        Whether taps are "learned" or "fixed".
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
    random_state
        Chooses the taps and the batches.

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
    random_state: int | np.random.RandomState | None = 0

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the encoder and the network to every row of X, (rows, features).

        A row of weight 2 counts as two such rows do.
        """
        options = self.get_params(deep=False)
        seed = options.pop("random_state")
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(1 << 31)
        recipe = Recipe(**options, seed=int(seed))
        values, labels = validate_data(self, X, y, ensure_all_finite="allow-nan")
        check_classification_targets(labels)
        self.classes_, indices = np.unique(labels, return_inverse=True)
        names = text_array([label_text(value) for value in self.classes_.tolist()])
        columns, label = list(getattr(self, "feature_names_in_", ())), getattr(y, "name", None)
        dataset = Dataset(values, names[indices], columns, label=str(label or ""))
        task = replace(Classes.of_labels(dataset), names=names)
        fit = fit_classifier(dataset, recipe, sample_weight, task, lut_count.budget_luts)
        self.network_, self.encoder_ = fit.network, fit.encoder
        self.luts_ = fit.luts
        self._logit_scale = fit.scale
        self._fixed_point = fixed_point(fit.network, recipe.features) if recipe.features else None
        return self

    def encode(self, X: ArrayLike) -> np.ndarray:
        """The input bits (rows, inputs) that the network, or a chip, reads for X."""
        check_is_fitted(self)
        values = validate_data(self, X, reset=False, ensure_all_finite="allow-nan")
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
