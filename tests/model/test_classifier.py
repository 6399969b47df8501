import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, load_wine
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import shuffle
from sklearn.utils.estimator_checks import check_estimator

from codonmesh.model.classifier import CodonClassifier


def test_scikit_learns_own_checks_pass():
    results = check_estimator(CodonClassifier(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 50


def test_it_works_in_a_pipeline_under_a_grid_search():
    steps = [("scale", StandardScaler()), ("pca", PCA(3)), ("net", CodonClassifier(epochs=30))]
    search = GridSearchCV(Pipeline(steps), {"net__codons": [1, 64]}, cv=3)
    search.fit(*load_wine(return_X_y=True))
    assert search.best_params_ == {"net__codons": 64} and search.best_score_ > 0.9
    assert search.best_estimator_[-1].network_.levels[0].codons == 64


def test_the_saved_network_predicts_as_the_classifier_does(cli, tmp_path):
    iris = load_iris(as_frame=True)
    x, y = iris.data.copy(), pd.Series(iris.target_names[iris.target], name="species")
    x.iloc[::7, 2] = np.nan
    # So small that it makes mistakes, and has ties.
    classifier = CodonClassifier(codons=2, bits=2, order=2).fit(x, y)
    classifier.save(tmp_path / "net.npz")
    pd.concat([y, x.iloc[:, ::-1]], axis=1).to_csv(tmp_path / "iris.csv")
    paths = [tmp_path / name for name in ("net.npz", "iris.csv", "out.csv")]
    report = cli("eval", *paths[:2], "-o", paths[2], "--json").json
    assert pd.read_csv(paths[2])["predicted_class"].tolist() == classifier.predict(x).tolist()
    assert report["accuracy"] == classifier.score(x, y) < 1


def test_partial_fit_learns_a_stream_and_does_not_depend_on_its_batches():
    x, y = shuffle(*load_wine(return_X_y=True), random_state=0)
    y = np.array(["red", "white", "rosé"])[y]
    tables = []
    for size in (1, 30):
        classifier = CodonClassifier(move_one_in=2).partial_fit(x[:40], y[:40], classes=y)
        for at in range(40, 130, size):
            classifier.partial_fit(x[at : at + size], y[at : at + size])
        tables.append(classifier.network_.levels[0].tables)
    assert np.array_equal(*tables) and classifier.score(x[130:], y[130:]) > 0.9
    with pytest.raises(ValueError, match="'green', which is not among"):
        classifier.partial_fit(x[:1], ["green"])


def test_partial_fit_may_start_from_one_row():
    classifier = CodonClassifier().partial_fit([[0.5]], [7], classes=[3, 7])
    assert classifier.partial_fit([[1.0], [0.0]] * 9, [3, 7] * 9).predict([[2], [0]]).tolist() == [
        3,
        7,
    ]


def test_partial_fit_goes_on_from_fit_and_keeps_the_odds():
    x, y = load_iris(return_X_y=True)
    classifier = CodonClassifier(codons=32, epochs=20).fit(x, y)
    odds = classifier.predict_proba(x)
    assert classifier.partial_fit(x[:1], y[:1]).predict_proba(x) == pytest.approx(odds, abs=0.05)
    for _ in range(40):
        classifier.partial_fit(*shuffle(x, (y + 1) % 3, random_state=0))
    assert classifier.score(x, (y + 1) % 3) > 0.9
