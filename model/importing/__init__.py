"""Ordinary networks, with their encoders, from models that other tools have trained.

`from_trees` takes scikit-learn's decision and extra trees, random forests, extra-trees, bagged
trees, gradient and histogram boosting, and AdaBoost. Single trees, and forests with pure leaves,
agree exactly. Other scores are rounded to 1/256 of a tree's range, or 1/64 if sums would pass 32
bits. Each import is checked against `predict` on up to 1,000 rows at its thresholds. It refuses
regressors, several labels, pipelines and searches (give the last step or `best_estimator_`), splits
on sets of categories, and a booster whose `init` is another model.

`from_dwn` reads each layer's `i.luts`, and `i.mapping` or `i.mapping.weights`. If features were
scaled before the thermometer, give it `thresholds * scale[:, None] + mean[:, None]`. It refuses
other kinds of layer. It cannot import a `GroupSum` with `randperm`, whose order is not stored.
"""
