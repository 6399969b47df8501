"""`--features` and `--feature`, which together make Python's one keyword `features`."""

from typing import Any

from codonmesh.flow.cli.options.groups import Option, headed, option
from codonmesh.model.encoding.formats import OTHERS, as_features
from codonmesh.model.errors import InputError

LOSS_OPTIONS = headed(
    "Hardware",
    {
        "allow_accuracy_loss": option(
            bool,
            "Build even if rounding to --features costs accuracy.",
            None,
            "--allow-accuracy-loss",
        )
    },
)


def feature_options(purpose: str) -> dict[str, Option]:
    """The two options, for a command that uses them for this `purpose`."""
    kinds = "A format such as u8 or s16.6 takes readings as they are; a bare number scales them."
    one = "The format or the bits of one column, by name or number. May be repeated."
    return {
        "features": option(str, f"{purpose} {kinds}", "FORMAT|BITS"),
        "feature": option(list[str], one, "NAME=FORMAT"),
    }


def fold_features(options: dict[str, Any]) -> None:
    """Replace both options by the value of `features` that they describe."""
    entries = {OTHERS: options.pop("features")} if "features" in options else {}
    for text in options.pop("feature", ()):
        column, _, spelt = text.rpartition("=")
        if not column:
            raise InputError(f"`feature` must be like temperature=s16.6, not {text!r}")
        if entries.setdefault(column, spelt) != spelt:
            raise InputError(f"`feature` gives column {column!r} two formats")
    if entries:
        options["features"] = as_features(entries)
