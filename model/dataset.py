"""Examples as they come from a file or an array, before they are turned into bits."""

import math
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import repeat

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model.data.pictures import are_pictures, pixel_columns
from codonmesh.model.data.reading import Reading
from codonmesh.model.errors import InputError
from codonmesh.model.support import limits
from codonmesh.model.support.words import counted

# Pictures are warped in single precision.
_BRIGHTEST = 1e38
_LONGEST_PADDED_TEXT = 32


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """`values` (rows, columns) holds numbers, with NaN where one is missing.

    A text column holds indices into its `categories`. `labels` (rows,) is text, empty where one is
    missing. `columns` is empty if the columns have no names. `image` is the shape of a row that
    is a picture. `label` names the file's column of labels, and `skipped` those left out.
    `identifiers` has the cells of identifiers that were left out, by name. `one_hot` is how many
    columns the labels had, if each is only the number of one. Rows that are equal in one of the
    `groups` belong together, as those of one person do. `times` are those of a clock that was left
    out. `leaks` says, by title, why some of the columns were left out.
    """

    values: np.ndarray
    labels: np.ndarray | None = None
    columns: Sequence[str] = ()
    categories: Mapping[int, Sequence[str]] = field(default_factory=dict)
    image: tuple[int, ...] = ()
    label: str = ""
    skipped: Sequence[str] = ()
    reading: Reading = field(default_factory=Reading)
    identifiers: Mapping[str, np.ndarray] = field(default_factory=dict)
    one_hot: int = 0
    groups: Mapping[str, np.ndarray] = field(default_factory=dict)
    times: np.ndarray | None = None
    leaks: Mapping[str, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        labels = "no labels" if self.labels is None else "labels"
        return f"<Dataset: {counted(len(self), 'row')}, {counted(self.width, 'column')}, {labels}>"

    @property
    def width(self) -> int:
        return self.values.shape[1]

    @property
    def missing(self) -> int:
        """How many cells hold no value."""
        return int(np.isnan(self.values).sum()) if self.values.dtype.kind == "f" else 0

    @property
    def kind(self) -> str:
        """What the rows are taken for: "pictures", "channels" of sensors, or a "table"."""
        return "pictures" if self.image else "channels" if self.reading.shape else "table"

    def titles(self) -> list[str]:
        """Each column's name, or else its place in the file."""
        places = () if self.columns else self.reading.places(self.width)
        return [*self.columns, *(f"column {at + 1}" for at in places)]

    def take(self, rows: np.ndarray) -> "Dataset":
        return replace(
            self,
            values=self.values[rows],
            labels=None if self.labels is None else self.labels[rows],
            identifiers={name: cells[rows] for name, cells in self.identifiers.items()},
            groups={name: cells[rows] for name, cells in self.groups.items()},
            times=None if self.times is None else self.times[rows],
        )

    def labelled(self, y: ArrayLike | None) -> "Dataset":
        """The same rows with the labels `y`: one for each row, or one-hot rows."""
        if y is None:
            return self
        name, headings = getattr(y, "name", None), getattr(y, "columns", None)
        # numpy would make the text "nan" of a NaN in a list of words.
        y = np.array(y, object) if isinstance(y, list | tuple) else as_array(y, "y")
        one_hot = y.shape[1] if y.ndim == 2 and len(y) == len(self) and y.shape[1] > 1 else 0
        if one_hot:
            hot = y == 1
            if y.dtype.kind not in "biufO" or (hot == (y == 0)).any() or hot.sum(axis=1).max() != 1:
                raise InputError(f"y of shape {y.shape} must be one-hot: 0s, and a 1 in each row")
            names = [*map(label_text, range(one_hot) if headings is None else headings), ""]
            y = text_array(names)[np.where(hot.any(axis=1), hot.argmax(axis=1), -1)]
        return replace(
            self,
            labels=_as_labels(y, len(self)),
            label=name if isinstance(name, str) else "",
            one_hot=one_hot if headings is None else 0,
        )

    def without(self, dropped: Collection[int]) -> "Dataset":
        """The same rows, with these columns left out and listed."""
        if not dropped:
            return self
        kept = {old: new for new, old in enumerate(sorted({*range(self.width)} - {*dropped}))}
        titles, places = self.titles(), self.reading.places(self.width)
        reading = replace(
            self.reading,
            units={kept[at]: unit for at, unit in self.reading.units.items() if at in kept},
            skipped_at=tuple(sorted((*self.reading.skipped_at, *(places[at] for at in dropped)))),
        )
        return replace(
            self,
            values=self.values.take(list(kept), axis=1),
            columns=[titles[at] for at in kept] if self.columns else (),
            categories={kept[at]: words for at, words in self.categories.items() if at in kept},
            skipped=[*self.skipped, *(titles[at] for at in dropped)],
            reading=reading,
        )

    def as_images(self, shape: Sequence[int]) -> "Dataset":
        """The same rows, each read as a picture of this shape."""
        pixel_columns(shape)
        if math.prod(shape) != self.width:
            raise InputError(
                f"an image of {' × '.join(map(str, shape))} needs {math.prod(shape):,} columns, "
                f"but the data has {self.width:,}"
            )
        if self.categories or self.missing:
            raise InputError("an image must hold only numbers, with none missing")
        if max(float(self.values.max()), -float(self.values.min())) > _BRIGHTEST:
            raise InputError(f"an image's values must be within ±{_BRIGHTEST:g}")
        return replace(self, image=tuple(shape))


def from_arrays(x: ArrayLike, y: ArrayLike | None = None) -> Dataset:
    """Check `x`, (rows, columns) or (rows, height, width[, channels]), and its labels `y`.

    Rows of several axes are pictures if they look like it, and otherwise channels of sensors.
    """
    x = as_array(x, "x")
    if x.dtype == object and x.ndim:
        with suppress(TypeError, ValueError):
            x = x.astype(np.float64)
    if x.dtype.kind not in "biuf":
        raise InputError(f"x must hold numbers, not {x.dtype}; text needs a table or a data frame")
    if not 2 <= x.ndim <= 4:
        raise InputError(
            f"x must have shape (rows, columns) or (rows, height, width), not {x.shape}"
        )
    if not x.size:
        raise InputError(f"x has no {'columns' if len(x) else 'rows'}: its shape is {x.shape}")
    limits.INPUTS.check(x[0].size, "x")
    values = x.reshape(len(x), -1).astype(np.uint8 if x.dtype == bool else x.dtype, copy=False)
    shape = x.shape[1:] if x.ndim > 2 else ()
    dataset = Dataset(values, reading=Reading(shape=shape)).labelled(y)
    return dataset.as_images(shape) if shape and are_pictures(values, shape) else dataset


def as_array(values: ArrayLike, name: str) -> np.ndarray:
    """A user's array, nested lists or sparse matrix, as a dense array."""
    if hasattr(values, "toarray"):
        limits.FILE_BYTES.check(8 * math.prod(np.shape(values)), name)
        return values.toarray()
    if isinstance(values, np.ma.MaskedArray) and values.dtype.kind in "biuf":
        return np.ma.filled(values.astype(np.float64), np.nan)
    try:
        return np.asarray(values)
    except ValueError:
        raise InputError(f"the rows of {name} are not all of one length") from None


def _as_labels(y: np.ndarray, rows: int) -> np.ndarray:
    if y.shape not in ((rows,), (rows, 1)):
        raise InputError(f"y must hold one label for each of {rows:,} rows, not shape {y.shape}")
    if y.dtype == object:
        return text_array(list(map(label_text, y.ravel())))
    distinct, index = np.unique(y.ravel(), return_inverse=True)
    return text_array([label_text(value) for value in distinct.tolist()])[index]


def label_text(value: object) -> str:
    """A label or category as text. 3 and 3.0 are both "3", and None and NaN are missing."""
    if isinstance(value, float | np.floating):
        return "" if math.isnan(value) else str(int(value) if value.is_integer() else value)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def text_array(words: Sequence[str]) -> np.ndarray:
    """Words as an array. numpy pads all text to the longest, so long words are kept as objects."""
    return np.array(
        words, object if max(map(len, words), default=0) > _LONGEST_PADDED_TEXT else str
    )


def class_names(labels: np.ndarray) -> np.ndarray:
    """The distinct labels in order: by value if all are numbers, otherwise as text."""
    names = sorted(set(labels.tolist()))
    try:
        return text_array(sorted(names, key=float))
    except ValueError:
        return text_array(names)


def class_indices(labels: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Each label's place among `classes`, or -1."""
    place = {name: at for at, name in enumerate(classes.tolist())}
    return np.fromiter(map(place.get, labels.tolist(), repeat(-1)), np.int64, len(labels))


def class_codes(labels: np.ndarray) -> np.ndarray:
    """Each label's place among the `class_names` of those that are not missing, or -1."""
    return class_indices(labels, class_names(labels[labels != ""]))


def picture_rows(vectors: ArrayLike) -> np.ndarray:
    """Pictures (count, rows, columns) as one row each. Any other array is left as it is."""
    array = np.asarray(vectors)
    return array.reshape(len(array), -1) if array.ndim == 3 and array.size else array
