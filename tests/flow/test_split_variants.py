"""Logs and groups in less usual layouts still get a split that keeps like rows together."""

import numpy as np
import pandas as pd
import pytest

from codonmesh.flow.split import split_data
from codonmesh.model.training.recipe import Recipe

ROWS = 1200


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def notes(frame, reading=None, **options):
    return split_data(frame, Recipe(), {"label": "y", **(reading or {})}, **options).notes()


def table(values, **columns):
    return pd.DataFrame(values.round(3)).add_prefix("f").assign(**columns)


def log(rng):
    """Slow drift from a level of its own, with labels in stretches."""
    drift = rng.normal(size=(ROWS, 4)).cumsum(axis=0) + 30 * rng.normal(size=4)
    return table(drift, y=np.repeat(rng.choice(list("abc"), ROWS // 40), 40))


def people(rng, count, name, spelling):
    """Shuffled rows of people who each have one class."""
    who = rng.permutation(np.arange(ROWS) % count)
    values = rng.normal(size=(count, 6))[who] + 0.3 * rng.normal(size=(ROWS, 6))
    return table(values, **{name: [*map(spelling, who)]}, y=rng.permutation(count)[who] % 2)


@pytest.mark.parametrize(("devices", "clock"), [(3, True), (8, True), (8, False)])
def test_a_log_in_which_devices_take_turns_is_split_in_stretches(rng, devices, clock):
    frame = pd.concat([log(rng) for _ in range(devices)]).sort_index(kind="stable")
    assert notes(frame.reset_index(names="t", drop=not clock)).kind == "blocks"


def test_a_log_with_a_meter_that_is_kept_is_still_a_log(rng):
    frame = log(rng).assign(energy=rng.exponential(size=ROWS).cumsum())
    assert notes(frame, {"keep": ["energy"]}).kind == "blocks"


def test_uneven_dates_put_a_shuffled_log_back_in_order(rng):
    dates = pd.to_datetime(1.7e9 + rng.exponential(500, ROWS).cumsum().round(), unit="s")
    found = notes(log(rng).assign(at=dates).sample(frac=1, random_state=0))
    assert (found.kind, list(found.leaks)) == ("blocks", ["at"])
    assert not notes(
        log(rng).sample(frac=1, random_state=0).assign(at=rng.permutation(dates))
    ).leaks


def test_a_clock_that_stamps_few_rows_is_left_out(rng):
    stamps = np.where(rng.random(ROWS) < 0.6, np.nan, np.arange(ROWS))
    frame = table(rng.normal(size=(ROWS, 4)), t=stamps, y=np.arange(ROWS) // 400)
    assert list(notes(frame).leaks) == ["t"]


@pytest.mark.parametrize("drop_first", [False, True])
def test_the_label_in_one_hot_columns_is_left_out(rng, drop_first):
    frame = table(rng.normal(size=(200, 4)), y=rng.choice(list("abc"), 200))
    marks = pd.get_dummies(frame.y, drop_first=drop_first)
    assert list(notes(frame.join(marks)).leaks) == list(marks)
    assert not notes(frame.join(marks.c)).leaks


@pytest.mark.parametrize(("name", "spelling"), [("subject", "S{}".format), ("patient_id", int)])
def test_a_dozen_people_in_shuffled_rows_are_held_out_whole(rng, name, spelling):
    assert notes(people(rng, 12, name, spelling)).by == [name]


@pytest.mark.parametrize("spelling", ["S{}".format, int])
def test_test_rows_of_people_who_were_trained_on_are_counted(rng, spelling):
    frame = people(rng, 40, "patient_id", spelling)
    found = notes(frame[:900], test=frame[900:])
    assert found.summary()["test_rows_of_trained_groups"] == {"patient_id": 300}
    assert "300 test rows" in found.facts()["Same groups"]
    is_new = frame.patient_id.isin(frame.patient_id[:8])
    assert not notes(frame[~is_new], test=frame[is_new]).shared


@pytest.mark.parametrize(("name", "spelling"), [("subject", "S{}".format), ("patient_id", int)])
def test_people_stay_together_when_their_column_is_ignored(rng, name, spelling):
    frame = people(rng, 40, name, spelling).assign(site=rng.choice(["north", "south"], ROWS))
    split = split_data(frame, Recipe(), {"label": "y", "ignore": [name, "site"]})
    assert split.notes().by == [name] and list(split.notes().leaks) == [name]
    assert list(split.dataset.columns) == [f"f{at}" for at in range(6)]


def test_the_digits_are_split_at_random_though_each_writer_has_a_stretch():
    assert split_data("digits", Recipe(), {}).notes().kind == "random"
