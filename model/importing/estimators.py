"""Reading scikit-learn's tree classifiers. Each is a sum of trees, and the highest score wins."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.base import RegressorMixin
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import NotFittedError
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from codonmesh.model.errors import InputError
from codonmesh.model.importing.encoding import imported_classes, single_precision_cuts


@dataclass(frozen=True, eq=False)
class Tree:
    """Arrays over the nodes, with each parent before its `children` (nodes, 2), or -1 in a leaf.

    A row goes to the second child if its `column` is above the `cut`, or is missing where
    `gap_is_above`. A leaf adds its `scores` (nodes, S) to S classes, from `first_class` on.
    `rows` is the weight of the training rows that reached each node.
    """

    children: np.ndarray
    column: np.ndarray
    cut: np.ndarray
    gap_is_above: np.ndarray
    scores: np.ndarray
    rows: np.ndarray
    first_class: int = 0

    @property
    def is_leaf(self) -> np.ndarray:
        return self.children[:, 0] < 0


@dataclass(frozen=True, eq=False)
class Ensemble:
    """A class's score is its `base` and what the `trees` add. Ties go to the first class.

    The rows have `width` columns, called `names` if they had any, and gaps if it `takes_gaps`.
    """

    trees: list[Tree]
    base: np.ndarray
    classes: np.ndarray
    width: int
    names: list[str]
    takes_gaps: bool


def read_ensemble(estimator: Any) -> Ensemble:
    """The trees of a fitted classifier. Of two classes, only the second gets a score."""
    name = type(estimator).__name__
    read = next((read for kind, read in _READERS.items() if isinstance(estimator, kind)), None)
    if read is None:
        raise InputError(f"{name} cannot be imported: {_reason(estimator)}")
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        raise InputError(f"this {name} is not fitted yet") from None
    if getattr(estimator, "n_outputs_", 1) > 1:
        raise InputError(f"this {name} predicts several labels for a row; a network picks one")
    classes = imported_classes(estimator.classes_.tolist())
    _refuse_categories(estimator)
    trees, base = read(estimator)
    if len(classes) == 2:
        trees = [replace(tree, scores=_lead(tree.scores), first_class=1) for tree in trees]
        base = np.append(0, _lead(base))
    names = list(getattr(estimator, "feature_names_in_", ()))
    takes_gaps = get_tags(estimator).input_tags.allow_nan
    return Ensemble(trees, base, classes, estimator.n_features_in_, names, takes_gaps)


def _lead(scores: np.ndarray) -> np.ndarray:
    """The second class's lead over the first. A booster's lone score is that already."""
    return np.diff(scores) if scores.shape[-1] == 2 else scores


def _reason(estimator: Any) -> str:
    if hasattr(estimator, "steps"):
        return "give its last step, and then give the network what the steps before make of a row"
    if hasattr(estimator, "best_estimator_"):
        return "give its best_estimator_"
    if isinstance(estimator, RegressorMixin):
        return "it predicts a number, and a network picks a class"
    return f"it is none of scikit-learn's {', '.join(kind.__name__ for kind in _READERS)}"


def _refuse_categories(fitted: Any) -> None:
    if getattr(fitted, "is_categorical_", None) is not None:
        raise InputError(
            "this model splits on sets of categories, and a network's tests are thresholds; "
            "train it with a column of 0 and 1 for each category"
        )


def _tree(fitted: Any, scores: np.ndarray, first_class: int = 0) -> Tree:
    """These trees round a row to float32 before they compare it."""
    _refuse_categories(fitted)
    tree = fitted.tree_
    return Tree(
        children=np.column_stack([tree.children_left, tree.children_right]),
        column=tree.feature,
        cut=single_precision_cuts(tree.threshold),
        gap_is_above=tree.missing_go_to_left == 0,
        scores=scores,
        rows=tree.weighted_n_node_samples,
        first_class=first_class,
    )


def _votes(fitted: Any) -> np.ndarray:
    """1 for the class that each node predicts, and 0 for the others."""
    fractions = fitted.tree_.value[:, 0]
    return (fractions.argmax(axis=1, keepdims=True) == np.arange(fractions.shape[1])).astype(float)


def _members(estimator: Any) -> list[DecisionTreeClassifier]:
    if not isinstance(first := estimator.estimators_[0], DecisionTreeClassifier):
        name, member = type(estimator).__name__, type(first).__name__
        raise InputError(f"this {name} is made of {member}, not of single trees")
    return list(estimator.estimators_)


def _single_tree(estimator: Any) -> tuple[list[Tree], np.ndarray]:
    return [_tree(estimator, _votes(estimator))], np.zeros(len(estimator.classes_))


def _forest(estimator: Any) -> tuple[list[Tree], np.ndarray]:
    trees = [_tree(each, each.tree_.value[:, 0]) for each in estimator.estimators_]
    return trees, np.zeros(len(estimator.classes_))


def _bagging(estimator: Any) -> tuple[list[Tree], np.ndarray]:
    """Each tree saw only some of the columns, and perhaps only some of the classes."""
    trees = []
    for each, columns in zip(_members(estimator), estimator.estimators_features_, strict=True):
        scores = np.zeros((each.tree_.node_count, len(estimator.classes_)))
        scores[:, each.classes_] = each.tree_.value[:, 0]
        tree = _tree(each, scores)
        trees.append(replace(tree, column=columns[tree.column.clip(0)]))
    return trees, np.zeros(len(estimator.classes_))


def _ada_boost(estimator: Any) -> tuple[list[Tree], np.ndarray]:
    # Boosting may stop early, which leaves more weights than trees.
    weighted = zip(_members(estimator), estimator.estimator_weights_, strict=False)
    trees = [_tree(each, weight * _votes(each)) for each, weight in weighted]
    return trees, np.zeros(len(estimator.classes_))


def _gradient_boosting(estimator: Any) -> tuple[list[Tree], np.ndarray]:
    start = estimator.init_
    if not (start == "zero" or (type(start) is DummyClassifier and start.strategy != "stratified")):
        raise InputError(
            f"this booster starts from the answers of a {type(start).__name__}, not from a constant"
        )
    trees = [
        _tree(each, estimator.learning_rate * each.tree_.value[:, 0], first_class)
        for (_, first_class), each in np.ndenumerate(estimator.estimators_)
    ]
    return trees, estimator._raw_predict_init(np.zeros((1, estimator.n_features_in_)))[0]


def _histogram_boosting(estimator: Any) -> tuple[list[Tree], np.ndarray]:
    """Its trees have no public form. They compare in double precision."""
    trees = []
    for predictors in estimator._predictors:
        for first_class, nodes in enumerate(each.nodes for each in predictors):
            children = np.column_stack([nodes["left"], nodes["right"]]).astype(np.intp)
            children[nodes["is_leaf"] == 1] = -1
            tree = Tree(
                children=children,
                column=nodes["feature_idx"],
                cut=nodes["num_threshold"],
                gap_is_above=nodes["missing_go_to_left"] == 0,
                scores=nodes["value"][:, None],
                rows=nodes["count"],
                first_class=first_class,
            )
            trees.append(tree)
    return trees, estimator._baseline_prediction.ravel()


_READERS = {
    DecisionTreeClassifier: _single_tree,
    ensemble.RandomForestClassifier: _forest,
    ensemble.ExtraTreesClassifier: _forest,
    ensemble.BaggingClassifier: _bagging,
    ensemble.AdaBoostClassifier: _ada_boost,
    ensemble.GradientBoostingClassifier: _gradient_boosting,
    ensemble.HistGradientBoostingClassifier: _histogram_boosting,
}
