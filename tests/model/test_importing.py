import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

import codonmesh
from codonmesh import ChipOptions, InputError, from_dwn, from_trees

RNG = np.random.default_rng(0)
X = RNG.normal(size=(2400, 5)) * [1, 10, 1e-3, 1e4, 1]
SIGNAL = X[:, 0] + X[:, 1] * X[:, 2] * 100 + RNG.normal(size=len(X))
LABELS = {
    2: SIGNAL > 0.3,
    4: np.array(["low", "mid", "high", "top"])[np.digitize(SIGNAL, [-1, 0, 1])],
}
GAPPED = np.where(RNG.random(X.shape) < 0.1 + 0.2 * (SIGNAL > 1)[:, None], np.nan, X)
OLD, NEW = slice(400), slice(400, None)
ESTIMATORS = [
    DecisionTreeClassifier(),
    DecisionTreeClassifier(max_leaf_nodes=20, class_weight="balanced"),
    ExtraTreeClassifier(),
    ensemble.RandomForestClassifier(10),
    ensemble.RandomForestClassifier(4, min_samples_leaf=2),
    ensemble.ExtraTreesClassifier(10, max_depth=7),
    ensemble.BaggingClassifier(n_estimators=6, max_features=3, max_samples=0.5),
    ensemble.AdaBoostClassifier(n_estimators=30),
    ensemble.AdaBoostClassifier(DecisionTreeClassifier(max_depth=4), n_estimators=10),
    ensemble.GradientBoostingClassifier(n_estimators=10),
    ensemble.GradientBoostingClassifier(n_estimators=5, init="zero", max_depth=6),
    ensemble.HistGradientBoostingClassifier(max_iter=10),
]


def fitted(estimator, x, y):
    return clone(estimator).set_params(random_state=0).fit(x, y)


def agreement(network, estimator, rows):
    return (codonmesh.predict(network, rows).predicted == estimator.predict(rows)).mean()


@pytest.mark.parametrize("classes", LABELS)
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda each: type(each).__name__)
def test_trees_agree_with_scikit_learn_on_new_rows(estimator, classes):
    model = fitted(estimator, X[OLD], LABELS[classes][OLD])
    assert agreement(from_trees(model), model, X[NEW]) >= 0.998


@pytest.mark.parametrize("trained_on", [X, GAPPED], ids=["whole rows", "gaps"])
@pytest.mark.parametrize("number", [0, 2, 3, 6, 11])
def test_a_gap_goes_where_scikit_learn_sends_it(number, trained_on):
    model = fitted(ESTIMATORS[number], trained_on[OLD], LABELS[4][OLD])
    assert agreement(from_trees(model, order=3), model, GAPPED[NEW]) >= 0.998
    smaller = from_trees(model, gaps=False)
    assert smaller.lookups < from_trees(model).lookups
    assert agreement(smaller, model, X[NEW]) >= 0.998


def test_a_tree_of_great_depth_is_exact_in_votes_of_one_bit():
    rows = np.arange(300.0)[:, None]
    model = DecisionTreeClassifier().fit(rows, np.arange(300) % 2)
    network = from_trees(model)
    assert model.get_depth() == 299
    assert agreement(network, model, np.linspace(-5, 305, 3000)[:, None]) == 1
    assert network.levels[-1].entry_bits == 1


def test_rows_next_to_a_threshold_are_rounded_as_scikit_learn_rounds_them():
    rows = 2.0**24 + 2 * np.arange(40)[:, None]
    model = DecisionTreeClassifier().fit(rows, np.arange(40) % 3)
    near = (rows + 1 + np.array([-1e-6, 0, 1e-6])).reshape(-1, 1)
    assert agreement(from_trees(model), model, near) == 1


def test_rows_of_zeros_and_ones_are_data_even_if_there_is_one_threshold_to_a_column():
    model = DecisionTreeClassifier().fit([[0], [1], [5], [6]], [0, 0, 1, 1])
    assert agreement(from_trees(model), model, np.array([[0], [1]])) == 1


def test_trees_that_never_split_give_their_one_answer():
    for estimator in (ESTIMATORS[0], ESTIMATORS[3], ESTIMATORS[9], ESTIMATORS[11]):
        model = fitted(estimator, np.ones((30, 1)), np.arange(30) % 4 > 0)
        assert agreement(from_trees(model), model, X[:20, :1]) == 1


def test_a_rare_class_gives_outlying_leaves_and_still_agrees():
    model = fitted(ESTIMATORS[9], X[NEW], np.sort(SIGNAL[NEW])[-6] < SIGNAL[NEW])
    assert agreement(from_trees(model), model, 2 * X) >= 0.998


def test_fewer_bits_give_narrower_tables_and_nearly_the_same_answers():
    model = fitted(ESTIMATORS[9], X[OLD], LABELS[4][OLD])
    network = from_trees(model, bits=5)
    assert network.levels[-1].entry_bits == 5
    assert agreement(network, model, X[NEW]) > 0.95


def test_a_saved_forest_reads_a_csv_by_its_column_names(cli, in_scratch_folder):
    frame = pd.DataFrame(GAPPED, columns=list("abcde"))
    model = fitted(ESTIMATORS[3], frame[OLD], LABELS[4][OLD])
    codonmesh.save_network(from_trees(model), "forest.npz")
    frame[NEW][list("edcba")].assign(label=LABELS[4][NEW]).to_csv("new.csv", index=False)
    scored = cli("eval", "forest.npz", "new.csv", "--label", "label", "--json").json
    assert scored["accuracy"] == pytest.approx(model.score(frame[NEW], LABELS[4][NEW]))


@pytest.mark.parametrize(
    ("estimator", "y", "reason"),
    [
        (ensemble.RandomForestClassifier(), None, "not fitted"),
        (ensemble.RandomForestRegressor(2), SIGNAL, "predicts a number"),
        (LogisticRegression(max_iter=1000), LABELS[2], "none of scikit-learn's"),
        ("forest.pkl", None, "none of scikit-learn's"),
        (make_pipeline(DecisionTreeClassifier()), LABELS[2], "its last step"),
        (DecisionTreeClassifier(), X[:, :2] > 0, "several labels"),
        (DecisionTreeClassifier(), np.zeros(len(X)), "two or more classes"),
        (ensemble.BaggingClassifier(ESTIMATORS[3], 2), LABELS[2], "not of single trees"),
        (ensemble.GradientBoostingClassifier(init=ESTIMATORS[0]), LABELS[2], "not from a constant"),
        (ensemble.GradientBoostingClassifier(learning_rate=1e9), LABELS[2], "32 bits"),
        (
            ensemble.HistGradientBoostingClassifier(categorical_features=[0]),
            LABELS[2],
            "categories",
        ),
    ],
)
def test_what_cannot_be_imported_is_refused_with_the_reason(estimator, y, reason):
    if y is not None:
        estimator.fit(np.digitize(X[:60], [-1, 0, 1]), y[:60])
    with pytest.raises(InputError, match=reason):
        from_trees(estimator)


THRESHOLDS = np.sort(RNG.normal(size=(5, 4)), axis=1).astype(np.float32)
STATE = {
    "0.luts": RNG.normal(size=(30, 8)).round(),
    "0._LUTLayer__dummy_mapping": np.arange(90).reshape(30, 3),
    "0.mapping.weights": RNG.random((20, 90)),
    "1.luts": RNG.normal(size=(12, 16)),
    "1.mapping": RNG.integers(30, size=(12, 4)),
}


def dwn_counts(row):
    """DWN's forward pass, a pin at a time."""
    bits = (row.astype(np.float32)[:, None] > THRESHOLDS).ravel()
    learned = STATE["0.mapping.weights"].argmax(axis=0).reshape(30, 3)
    for luts, wiring in ((STATE["0.luts"], learned), (STATE["1.luts"], STATE["1.mapping"])):
        addresses = [sum(int(bits[bit]) << pin for pin, bit in enumerate(pins)) for pins in wiring]
        bits = [lut[address] > 0 for lut, address in zip(luts, addresses, strict=True)]
    return np.reshape(bits, (3, 4)).sum(axis=1)


def test_a_dwn_counts_as_its_own_forward_pass_does():
    rows = np.vstack([GAPPED[:100], THRESHOLDS.T, THRESHOLDS.T.astype(float) + 1e-10])
    counts = np.array([dwn_counts(row) for row in rows])
    network = from_dwn(dict(reversed(STATE.items())), THRESHOLDS, ["a", "b", "c"])
    assert (codonmesh.evaluate(network, rows).sums == counts).all()
    assert (codonmesh.predict(network, rows).predicted == np.take([*"abc"], counts.argmax(1))).all()
    bits = (rows.astype(np.float32)[..., None] > THRESHOLDS).reshape(len(rows), -1)
    for reader in (network, from_dwn(STATE, None, 3)):
        assert (codonmesh.evaluate(reader, bits).sums == counts).all()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"state": {"state_dict": STATE}}, r'give the checkpoint\'s \["state_dict"\]'),
        ({"state": "model.pt"}, "must be Mapping"),
        ({"state": STATE | {"2.weight": np.eye(3)}}, "only LUT layers"),
        ({"state": STATE | {"2.luts": np.ones((3, 4))}}, "no wiring"),
        ({"state": STATE | {"1.luts": np.ones((12, 12))}}, "2\\^pins"),
        ({"state": STATE | {"1.luts": np.full((12, 16), np.nan)}}, "finite"),
        ({"state": STATE | {"1.mapping": np.full((12, 4), 30)}}, "only 30 bits"),
        ({"state": STATE | {"1.mapping": np.full((12, 4), -1)}}, "numbers of bits"),
        ({"thresholds": THRESHOLDS[:4]}, "chooses among 20 bits"),
        ({"thresholds": THRESHOLDS.ravel()}, r"\(features, bits\)"),
        ({"classes": 5}, "5 equal runs"),
        ({"classes": "abc"}, "whole number"),
        ({"classes": ["a", "a"]}, "different names"),
    ],
)
def test_a_state_that_is_no_dwn_is_refused_with_the_reason(change, reason):
    with pytest.raises(InputError, match=reason):
        from_dwn(**{"state": STATE, "thresholds": THRESHOLDS, "classes": 3} | change)


@pytest.mark.slow
@pytest.mark.parametrize("hardware", [ChipOptions(mesh=(2, 1)), ChipOptions(direct=True)], ids=str)
def test_imported_trees_run_in_both_styles(hardware):
    model = fitted(
        ensemble.RandomForestClassifier(2, max_leaf_nodes=12), GAPPED[OLD], LABELS[4][OLD]
    )
    run = codonmesh.simulate(from_trees(model, order=4), GAPPED[NEW][:40], hardware)
    assert run.mismatches == 0
    assert (model.classes_[run.result.bits.argmax(axis=1)] == model.predict(GAPPED[NEW][:40])).all()


def test_a_booster_that_splits_at_minus_infinity_agrees():
    counts = np.random.default_rng(0).poisson(1.5, (500, 2))
    x = np.log(counts, out=np.full(counts.shape, -np.inf), where=counts > 0)
    booster = fitted(ensemble.HistGradientBoostingClassifier(max_iter=10), x, x[:, 0] >= 0)
    assert agreement(from_trees(booster), booster, x) == 1


COPIER = {"0.luts": np.array([[1, -1], [-1, 1]]), "0.mapping": np.array([[0], [0]])}


def test_a_dwn_with_one_threshold_to_a_feature_takes_zeros_and_ones_for_features():
    network = from_dwn(COPIER, [[1.0], [1.0]], 2)
    assert codonmesh.predict(network, np.array([[1.0, 0.0]])).predicted.tolist() == [0]


def test_a_dwn_that_is_given_bits_may_leave_the_last_ones_untapped():
    network = from_dwn(COPIER, None, 2, inputs=3)
    assert codonmesh.evaluate(network, [[1, 0, 0], [0, 1, 1]]).bits.tolist() == [[0, 1], [1, 0]]


def test_a_model_that_decides_otherwise_than_its_trees_is_refused():
    class Wary(ensemble.RandomForestClassifier):
        def predict(self, rows):
            return self.predict_proba(rows)[:, 1] > 0.2

    with pytest.raises(InputError, match="its `predict` gives another class"):
        from_trees(fitted(Wary(10), X[OLD], LABELS[2][OLD]))


def test_a_tree_that_splits_on_categories_is_refused():
    """From scikit-learn 1.10 on, `categorical_features` leaves this mark on a tree."""
    model = fitted(ensemble.BaggingClassifier(), X[OLD], LABELS[2][OLD])
    model.estimators_[-1].is_categorical_ = np.arange(5) == 0
    with pytest.raises(InputError, match="sets of categories"):
        from_trees(model)
