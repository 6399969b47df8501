"""The split follows how the data was made, so data with nothing to learn scores as chance does."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from codonmesh.flow.data import load_dataset
from codonmesh.flow.predict import predict
from codonmesh.flow.split import split_data
from codonmesh.flow.train import train
from codonmesh.model.errors import InputError
from codonmesh.model.training.recipe import Recipe

pytestmark = pytest.mark.usefixtures("in_scratch_folder")
ROWS = 600
IN_TURN = np.repeat(["ok", "worn", "dry"], ROWS // 3)


def parted(data, **options):
    own = {name: options.pop(name) for name in ("split", "test", "task") if name in options}
    return split_data(data, Recipe(), options, **own)


def noise(rng, rows=ROWS, columns=3):
    return pd.DataFrame(rng.normal(size=(rows, columns)).round(3)).add_prefix("f")


def drift(rng, stretches=16, rows=1600, jitter=0.5):
    walk = noise(rng, rows, 6).cumsum() / 4 + jitter * noise(rng, rows, 6)
    return walk.round(3).assign(
        y=np.array(["open", "shut"])[np.arange(rows) * stretches // rows % 2]
    )


def people(rng, count=60, each=10):
    rows = noise(rng, count, 6).assign(y=rng.choice(["ill", "well"], count))
    rows = rows.loc[rows.index.repeat(each)].reset_index(names="who")
    rows.iloc[:, 1:7] += 0.3 * rng.normal(size=(len(rows), 6)).round(2)
    return rows


def joined(rng):
    starts = np.repeat([9e5, 1e5, 5e5], ROWS // 3)
    return 174e10 + starts + np.tile(np.arange(ROWS // 3), 3) * 20 + rng.integers(-2, 3, ROWS)


CLOCKS = {
    "seconds": lambda rng: np.arange(ROWS) * 0.02,
    "counting down": lambda rng: -np.arange(ROWS) * 0.37,
    "repeating": lambda rng: 17e8 + np.arange(ROWS) // 10,
    "dates": lambda rng: pd.date_range("2024-01-01", periods=ROWS, freq="s"),
    "days": lambda rng: pd.date_range("2024-01-01", periods=6).repeat(ROWS // 6),
    "joined out of order": joined,
    "rounded": lambda rng: [float(f"{n:.2e}") for n in range(700, 700 + ROWS)],
    "events": lambda rng: rng.exponential(size=ROWS).cumsum().round(3),
    "out of turn": lambda rng: np.arange(ROWS) + rng.normal(0, 0.6, ROWS).round(2),
    "with gaps": lambda rng: np.where(rng.random(ROWS) < 0.05, np.nan, np.arange(ROWS) / 8),
    "coarse": lambda rng: np.arange(ROWS) // 75,
    "file names": lambda rng: [f"take {n // 20}.wav" for n in range(ROWS)],
    "the label as a number": lambda rng: np.arange(ROWS) // 200 * 5 % 7,
    "the label in other words": lambda rng: np.char.add("is ", IN_TURN),
}


@pytest.mark.parametrize("kind", CLOCKS)
def test_a_column_that_gives_the_place_or_the_label_is_left_out_whatever_its_name(kind):
    rng = np.random.default_rng(0)
    trained = train(noise(rng).assign(flow=CLOCKS[kind](rng), y=IN_TURN), codons=16)
    assert trained.skipped == ["flow"] and abs(trained.accuracy - 1 / 3) < 0.12
    assert "--keep" in repr(trained)


def rounded_copies(rng):
    rows = pd.DataFrame(rng.normal(size=(300, 6))).assign(y=rng.choice(["a", "b"], 300))
    return pd.concat([rows.round(digits) for digits in (3, 4, 6)]).sample(frac=1, random_state=0)


def jittered_copies(rng, columns=40, size=0.01):
    x = np.tile(rng.normal(size=(150, columns)), (5, 1))
    return pd.DataFrame(x + rng.normal(0, size, x.shape)).assign(
        y=np.tile(rng.random(150) < 0.5, 5)
    )


def shuffled(rows):
    return rows.sample(frac=1, random_state=0)


NOTHING_TO_LEARN = {
    "drift": (drift, "blocks"),
    "drift under noise": (lambda rng: drift(rng, jitter=2.5), "blocks"),
    "drift, shuffled with its clock": (lambda rng: shuffled(drift(rng).reset_index()), "blocks"),
    "patients": (lambda rng: people(rng).rename(columns={"who": "patient_id"}), "groups"),
    "people in turn": (people, "groups"),
    "people shuffled": (lambda rng: shuffled(people(rng)), "groups"),
    "people by name": (lambda rng: shuffled(people(rng).astype({"who": "category"})), "groups"),
    "people with no column": (lambda rng: people(rng).drop(columns="who"), "blocks"),
    "rounded copies": (rounded_copies, "random"),
    "augmented copies": (lambda rng: shuffled(jittered_copies(rng, 6, 0.05)), "random"),
    "jittered copies": (jittered_copies, "random"),
}


@pytest.mark.parametrize("case", NOTHING_TO_LEARN)
def test_rows_that_belong_together_stay_on_one_side(case):
    make, kind = NOTHING_TO_LEARN[case]
    trials = [train(make(np.random.default_rng(seed)), codons=24, seed=seed) for seed in range(4)]
    assert {each.summary()["split"] for each in trials} == {kind}
    assert np.mean([each.accuracy for each in trials]) < 0.62


def test_a_random_split_of_a_log_can_be_asked_for_and_flatters_it(cli):
    drift(np.random.default_rng(0)).to_csv("log.csv", index=False)
    report = cli("train", "log.csv", "-o", "n", "--codons", 32, "--split", "random", "--json").json
    assert report["split"] == "random" and report["accuracy"] > 0.8
    assert "random or blocks" in cli("train", "log.csv", "-o", "n", "--split", "x", status=2).err


def test_stretches_are_held_out_whole_and_with_a_gap():
    log = drift(np.random.default_rng(0))
    holdout = parted(log).holdout
    assert (
        set(holdout.held.reshape(16, 100).sum(axis=1)) == {0, 100} and holdout.held.mean() == 0.25
    )
    trained, held = np.flatnonzero(~holdout.held & ~holdout.unused), np.flatnonzero(holdout.held)
    assert np.abs(trained[:, None] - held).min() > 10
    assert parted(shuffled(log), split="blocks").holdout.kind == "blocks"


def test_a_class_that_was_recorded_once_is_said_to_prove_little(cli):
    log = drift(np.random.default_rng(0), stretches=3)
    log.to_csv("log.csv", index=False)
    said = " ".join(cli("train", "log.csv", "-o", "n", "--codons", 8).out.split())
    assert "'shut' was recorded only once" in said and "no split can prove much" in said


def test_a_pause_in_the_clock_parts_the_recordings_of_a_class():
    log = drift(np.random.default_rng(0), stretches=2)
    log.insert(0, "ms", np.arange(1600) % 200 * 20)
    holdout = parted(log).holdout
    assert not holdout.recorded_once and set(holdout.held.reshape(8, 200).sum(axis=1)) == {0, 200}


def test_a_recording_that_was_pasted_twice_is_not_trained_on():
    log = drift(np.random.default_rng(0), stretches=8)
    split = parted(pd.concat([log, log]))
    rows = [set(map(tuple, each.values.tolist())) for each in (split.training, split.test)]
    assert split.scored_rows == 800 and not rows[0] & rows[1]


@pytest.mark.parametrize("form", ["name", "number", "array", "series"])
def test_the_groups_that_a_user_names_are_held_out_whole(form):
    rng = np.random.default_rng(0)
    rows = noise(rng).assign(site=rng.choice(list("ABCDEFGH"), ROWS), y=rng.choice(3, ROWS))
    group = {"name": "site", "number": 4, "array": rows.site.to_numpy(), "series": rows.site}[form]
    split = parted(rows, group=group)
    held = split.holdout.held
    assert rows.site[held].nunique() == 2 and not set(rows.site[held]) & set(rows.site[~held])
    assert split.notes().kind == "groups"


def test_every_class_is_trained_on_and_scored_if_its_groups_allow():
    rng = np.random.default_rng(0)
    day = rng.permutation(np.arange(ROWS) % 12)
    y = np.where((day < 2) & (rng.random(ROWS) < 0.5), "rare", "usual")
    for seed in range(8):
        split = split_data(noise(rng).assign(day=day, y=y), Recipe(seed=seed), {"group": "day"})
        assert set(split.training.labels) == set(split.test.labels) == {"rare", "usual"}


def test_groups_that_cannot_be_split_are_refused():
    rows = noise(np.random.default_rng(0)).assign(site=IN_TURN, y=IN_TURN)
    with pytest.raises(InputError, match="no class has two different rows or groups"):
        parted(rows, group="site")
    with pytest.raises(InputError, match="a value for each of 600 rows"):
        parted(rows, group=np.arange(3))


def test_the_margin_of_groups_is_that_of_a_bootstrap():
    rng = np.random.default_rng(0)
    rows = people(rng, count=160)
    trained = train(rows, codons=16)
    held = np.unpackbits(trained.network.extras["held_out"], count=len(rows)) == 1
    right = rows.y[held] == predict(trained.network, rows[held]).predicted
    draws = rng.choice(right.groupby(rows.who[held]).mean(), (2000, 40)).mean(axis=1)
    assert trained.scores.margin == pytest.approx(2 * draws.std(), rel=0.1)


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_a_plain_table_keeps_its_columns_and_a_random_split_in_any_order(name):
    rows = getattr(datasets, f"load_{name}")(as_frame=True).frame
    by_class = rows.sort_values("target", kind="stable")
    for table in (rows, shuffled(rows), by_class):
        assert not parted(table).dataset.skipped
    for table in (rows, shuffled(rows), by_class, by_class.reset_index(drop=True).reset_index()):
        assert parted(table).notes().facts() == {"Split": "random rows of each class"}


def test_a_feature_that_the_file_was_sorted_by_is_named_and_can_be_kept():
    rows = datasets.load_breast_cancer(as_frame=True).frame.sort_values("mean radius")
    assert "--keep 'mean radius' learns from it" in repr(train(rows, codons=4))
    kept = parted(rows, keep="mean radius")
    assert (kept.dataset.skipped, kept.holdout.kind) == ([], "random")


def test_a_column_that_alone_gives_the_label_is_named():
    rng = np.random.default_rng(0)
    rows = noise(rng).assign(refund=lambda f: (f.f0 > 1) * rng.uniform(5, 90, ROWS))
    trained = train(rows.assign(y=rows.f0 > 1).drop(columns="f0"), codons=8)
    assert trained.summary()["gives_label_alone"] == ["refund"]
    assert "'refund' gives the label alone" in repr(trained)


def test_the_label_with_a_few_cells_changed_is_named():
    rng = np.random.default_rng(0)
    rows = noise(rng).assign(y=rng.choice(3, ROWS))
    rows.insert(0, "first guess", np.where(rng.random(ROWS) < 0.03, (rows.y + 1) % 3, rows.y))
    assert parted(rows).notes().telling == ["first guess"]


def test_rows_that_differ_only_in_late_digits_are_all_scored():
    rng = np.random.default_rng(0)
    x = (1e8 + rng.normal(0, 5, (800, 2))).round(3)
    y = x.sum(axis=1) > 2e8
    trained = train(x[:400], y[:400], test=(x[400:], y[400:]), codons=16)
    assert (trained.copies, trained.scores.rows) == (0, 400)


def test_given_test_data_is_also_scored_on_all_its_rows():
    rng = np.random.default_rng(0)
    rows = noise(rng, 400).assign(y=rng.choice(2, 400))
    report = (trained := train(rows[:300], test=rows[200:])).summary()
    assert report["split"] == "given" and report["test_vectors"] == 100
    assert report["accuracy_all_test_rows"] == predict(trained.network, rows[200:]).accuracy
    assert report["accuracy_all_test_rows"] > report["accuracy"] and "All test rows" in repr(
        trained
    )


QUANTITIES = {
    "prices": lambda x, rng: (200 + 50 * x).round() * 1000,
    "unrelated prices": lambda x, rng: rng.normal(200, 50, len(x)).round(),
    "ages": lambda x, rng: 20 + np.argsort(np.argsort(x)) * 50 // len(x),
    "tenths": lambda x, rng: rng.integers(15, size=len(x)) / 10,
}


@pytest.mark.parametrize("kind", QUANTITIES)
def test_a_quantity_is_never_taken_for_classes(kind):
    rng = np.random.default_rng(0)
    rows = noise(rng, 1500)
    rows["y"] = QUANTITIES[kind](rows.f0.to_numpy(), rng)
    with pytest.raises(InputError, match="measure a quantity"):
        parted(rows)
    assert len(parted(rows, task="classes").training)


@pytest.mark.parametrize("classes", [26, 100])
def test_many_numbered_classes_are_classes(classes):
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=3000)
    assert len(parted((rng.normal(size=(classes, 30))[y] + rng.normal(size=(3000, 30)), y)).test)


def test_a_count_that_starts_again_and_again_is_a_measurement():
    rng = np.random.default_rng(0)
    wear = np.concatenate([rng.choice([2, 3, 5], 60).cumsum() for _ in range(10)])
    rows = noise(rng).assign(wear=wear, minute=np.arange(ROWS) % 60, y=rng.choice(2, ROWS))
    assert load_dataset(rows).skipped == []
