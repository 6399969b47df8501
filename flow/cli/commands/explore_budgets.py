"""`codonmesh explore DATA --lut-budgets`: accuracy against LUTs, latency and energy."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from codonmesh.flow.cli.options.features import feature_options, fold_features
from codonmesh.flow.cli.options.groups import headed, numbers, option
from codonmesh.flow.cli.options.training import CSV_OPTIONS, TRAINING_OPTIONS
from codonmesh.flow.console import print_facts, print_json, print_table
from codonmesh.model.errors import InputError
from codonmesh.model.support.words import counted, figure

if TYPE_CHECKING:
    from codonmesh.flow.exploring.budget_sweep import BudgetSweep

_OF_TRAINING = ["text", "keep", "class_weight", "test", "holdout", "group", "split", "task"]
_OF_TRAINING += ["thresholds", "image", "augment", "epochs"]
BUDGET_OPTIONS = headed(
    "Accuracy against LUTs",
    {
        "lut_budgets": numbers(
            "Take NET for labelled data, and train a network to each of these budgets. "
            "The options after this one apply only with it.",
            "N,N",
            ",",
            "100,200,500",
        ),
        "min_accuracy": option(
            float,
            "Find the fewest LUTs that get this fraction of the validation rows right.",
            "FRACTION",
        ),
        **feature_options("Count the encoder too."),
        "output": option(Path, "Keep each network here, as budget-N.npz.", "DIR", "--output", "-o"),
        **{name: TRAINING_OPTIONS[name] for name in _OF_TRAINING},
    },
)
_SHARED = (*CSV_OPTIONS, "order", "seed", "tech", "liberty", "dont_use", "jobs", "scheduler")


def refuse_budget_options(options: dict[str, Any]) -> None:
    if given := [name for name in BUDGET_OPTIONS if name in options]:
        raise InputError(f"`{given[0]}` applies only with `lut_budgets`")


def sweep_budgets(
    net: Path | None, plot: Path | None, csv: Path | None, json: bool, options: Any, **own: Any
) -> None:
    """Takes all the arguments of `explore`. Its `own` are None or False unless they were given."""
    given = {name: each for name, each in own.items() if each is not None and each is not False}
    given |= options
    if unsuited := [name for name in given if name not in (*BUDGET_OPTIONS, *_SHARED)]:
        raise InputError(f"`{unsuited[0]}` does not apply with `lut_budgets`")
    if net is None:
        raise InputError("--lut-budgets needs labelled data, such as `digits` or a CSV")
    from codonmesh.flow.area_files import BUDGETS_MARK, check_outputs, save_budget_sweep
    from codonmesh.flow.exploring.budget_sweep import explore_budgets

    fold_features(given)
    check_outputs(plot, csv, BUDGETS_MARK)
    found = explore_budgets(str(net), **given)
    save_budget_sweep(found, plot, csv)
    if json:
        print_json(found.summary())
    else:
        _show(found, given.get("output"))


def _show(found: "BudgetSweep", folder: Path | None) -> None:
    from codonmesh.flow.exploring.budget_sweep import network_path

    best = found.best
    facts = {
        "Rows": f"{found.training_rows:,} to train on, {found.validation_rows:,} to choose by, "
        f"{found.test_rows:,} to test",
        **found.split.facts(),
        **({"Columns left out": found.split.left_out(())} if found.split.leaks else {}),
        "Goal": found.goal,
        "Best": "none meets the goal",
    }
    if best:
        encoder = "with" if found.features else "without"
        facts["Best"] = f"{counted(best.luts, 'LUT')} {encoder} the encoder"
        if best.test_accuracy is not None:
            facts["Best"] += f"; {found.measure} {best.test_accuracy:.2%} on the test rows"
        facts["  its network"] = (
            str(network_path(folder, best.budget)) if folder else "not kept; give --output DIR"
        )
    facts["Baseline"] = f"{found.baseline:.2%} on the validation rows, by always giving one answer"
    if best and best.validation_accuracy <= found.baseline:
        advice = "; for a rare class, give --class-weight balanced" * (not found.class_weight)
        facts["Verdict"] = f"the best network is no better than that{advice}"
    facts |= {f"Budget {budget:,}": reason for budget, reason in found.too_small.items()}
    print_facts(facts)
    print_table(
        ["Budget", "LUTs", "Tables", "Inputs", "Clocks", "nJ", "Validation", "Test", ""],
        [_cells(found.row(point)) for point in found.points],
        f"LUTs are synthesised; energy is estimated, for a row in {found.tech.name}",
    )


def _cells(row: dict[str, Any]) -> list[str]:
    counts = ("lut_budget", "luts", "tables", "inputs", "latency_clocks")
    fractions = (row["validation_accuracy"], row["test_accuracy"])
    return [
        *(f"{row[key]:,}" for key in counts),
        "-" if row["energy_nj"] is None else figure(row["energy_nj"]),
        *("-" if fraction is None else f"{fraction:.2%}" for fraction in fractions),
        "best" if row["best"] else "front" * row["on_front"],
    ]
