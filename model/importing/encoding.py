"""The encoder and the class names of an imported model."""

from collections.abc import Iterable, Sequence

import numpy as np

from codonmesh.model.dataset import label_text
from codonmesh.model.encoding.encoder import Encoder
from codonmesh.model.errors import InputError
from codonmesh.model.support.words import listed


def single_precision_cuts(thresholds: np.ndarray) -> np.ndarray:
    """Cuts that a number is above just if, once rounded to float32, it is above `thresholds`."""
    with np.errstate(over="ignore"):
        low = thresholds.astype(np.float32)
        low = np.where(low > thresholds, np.nextafter(low, np.float32(-np.inf)), low)
        middle = (low.astype(np.float64) + np.nextafter(low, np.float32(np.inf))) / 2
        # A number just half way rounds to whichever neighbour is even.
        return np.where(middle.astype(np.float32) > low, np.nextafter(middle, -np.inf), middle)


def encoder_of_numbers(
    source: np.ndarray,
    rule: np.ndarray,
    threshold: np.ndarray,
    fill: np.ndarray,
    names: Sequence[str] = (),
) -> Encoder:
    """An encoder for columns that all hold numbers. The arrays are those of `Encoder`."""
    return Encoder(
        source=source.astype(np.int32),
        rule=rule.astype(np.int8),
        threshold=threshold.astype(np.float64),
        category=np.full(len(source), ""),
        columns=np.array(names, str),
        text=np.zeros(len(fill), bool),
        fill=fill.astype(np.float64),
        image=np.empty(0, np.int64),
    )


def value_beyond(cut: float | np.ndarray, side: int) -> np.ndarray:
    """A number that is plainly above `cut` if `side` is 1, or plainly below it if -1."""
    return cut + side * np.maximum(1, np.abs(cut) / 1024)


def imported_classes(classes: Iterable[object]) -> np.ndarray:
    """The classes' names, as a network file holds them."""
    names = [label_text(each) for each in classes]
    if len(names) < 2 or len(set(names) - {""}) < len(names):
        raise InputError(
            f"a classifier needs two or more classes with different names, not [{listed(names)}]"
        )
    return np.array(names, str)
