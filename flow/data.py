"""DATA and INPUTS in all their forms: `digits`, a file, a folder, an array, a data frame."""

import errno
import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.flow.readers.archives import has_test_keys, read_archive
from codonmesh.flow.readers.folders import find_part, is_table, open_table, read_folder
from codonmesh.flow.readers.gaps import dataset_with_gaps
from codonmesh.flow.readers.idx import idx_parts
from codonmesh.flow.readers.keywords import Column, TableKeywords
from codonmesh.flow.readers.kinds import NPY, kind_of
from codonmesh.flow.readers.options import ReadOptions
from codonmesh.flow.readers.pictures import read_pictures
from codonmesh.flow.readers.tables import read_table, read_table_like
from codonmesh.flow.readers.typed import is_frame
from codonmesh.model.data.inputs import Inputs
from codonmesh.model.data.leaks import without_leaks
from codonmesh.model.data.scale import check_categories, check_scale
from codonmesh.model.data.schema import Schema
from codonmesh.model.dataset import Dataset, as_array, from_arrays
from codonmesh.model.encoding.formats import Features
from codonmesh.model.errors import InputError, naming
from codonmesh.model.evaluate import as_bits
from codonmesh.model.files import PathLike
from codonmesh.model.fixed_point import FixedPoint, fixed_point
from codonmesh.model.metadata import metadata_of
from codonmesh.model.network import Network
from codonmesh.model.support.arguments import checked_arguments
from codonmesh.model.support.arrays import read_npy
from codonmesh.model.support.limits import Limit
from codonmesh.model.support.words import counted

# A path, `DIGITS`, a `Dataset`, an array or a data frame; or a pair of such rows and their labels.
Data = PathLike | Dataset | ArrayLike | tuple[Any, ArrayLike]
DIGITS = "digits"


@checked_arguments
def load_dataset(
    source: Data, label: Column | None = None, **options: Unpack[TableKeywords]
) -> Dataset:
    """DATA to train on, less any columns that would give the labels away.

    Parameters
    ----------
    source
        DATA in any form. Of one that has test data too, the training part is read.
    label
        The column of labels.
    """
    reading = ReadOptions.of({"label": label, **options})
    rows, labels = _split_pair(source, reading, "train")
    if _is_table(rows):
        name = getattr(labels, "name", None)
        if isinstance(name, str) and name in getattr(rows, "columns", ()):
            # The labels were taken from the frame, and are still in it.
            reading = replace(reading, ignore=(*reading.ignore, name))
        with _naming(rows), open_table(_resolved(rows), reading) as table:
            return read_table(table, reading, labels)
    keys = [name for name in reading.group if not name.isdecimal()] if _is_path(rows) else []
    dataset = _read_arrays(rows, reading, "train", keys=keys).labelled(labels)
    if dataset.labels is None and _is_path(rows) and kind_of(Path(rows)) is NPY:
        raise InputError(f"{rows} has no labels; give an .npz with x and y, or use `memory`")
    dataset = dataset_with_gaps(dataset, reading.missing)
    numbers = Limit("the column's number", dataset.width)
    columns = [name for name in reading.group if name not in dataset.groups]
    keep, group = (
        [numbers.whole(int(n) if n.isdecimal() else n, f"`{option}`") - 1 for n in given]
        for option, given in (("keep", reading.keep), ("group", columns))
    )
    with _naming(rows):
        return without_leaks(dataset, keep, group)


def has_test_part(source: Data) -> bool:
    """Whether DATA brings test data of its own, as a folder or a file of arrays may."""
    if not _is_path(source):
        return False
    path = _resolved(source)
    if path.is_dir():
        return "test" in idx_parts(path) or find_part(path, "test") != find_part(path, "train")
    return (read := kind_of(path).arrays) is not None and has_test_keys(read(path))


def load_like(source: Data, schema: Schema, options: ReadOptions) -> Dataset:
    """DATA with the columns of `schema`, read as they were. Of DATA in parts, the test part."""
    return _checked(_read_like(source, schema, options, "test"), source, schema, options)


@checked_arguments
def load_inputs(
    source: Data,
    network: Network,
    label: Column | None = None,
    *,
    features: Features | FixedPoint | None = None,
    part: str = "test",
    **options: Unpack[TableKeywords],
) -> Inputs:
    """INPUTS, encoded for a network.

    Parameters
    ----------
    source
        Data as in training, or an array that is bits already.
    network
        The network whose encoder reads it.
    label
        The column of labels.
    features
        As for `ChipOptions`: each column first becomes the code that such hardware takes.
    part
        Of data that is in parts, whether to read "train" or "test".
    """
    fixed = None if features is None else fixed_point(network, features)
    reading, schema = ReadOptions.of({"label": label, **options}), Schema.of_network(network)
    dataset, encoder = _read_like(source, schema, reading, part), metadata_of(network).encoder
    if encoder is None:
        dataset = _checked(dataset, source, replace(schema, width=dataset.width), reading)
        with _naming(source):
            bits = as_bits(dataset.values, network.inputs, "the network has no encoder, so inputs")
        return Inputs(bits, dataset.labels, schema.task)
    if _is_bare_array(source) and (ready := encoder.ready_bits(dataset.values)) is not None:
        if not fixed:
            return Inputs(ready, dataset.labels, schema.task)
        if dataset.width != encoder.width or (encoder.threshold >= 1).all():
            raise InputError("`features` takes rows of data, but these are input bits already")
    dataset = _checked(dataset, source, schema, reading)
    with _naming(source):
        inputs = Inputs.of(dataset, encoder, schema.task)
    return inputs.rounded(dataset, fixed) if fixed else inputs


def load_patterns(source: Any, name: str) -> np.ndarray:
    """An array, or the one in a `.npy`."""
    return read_npy(source) if isinstance(source, str | os.PathLike) else as_array(source, name)


def _read_like(source: Data, schema: Schema, options: ReadOptions, part: str) -> Dataset:
    rows, labels = _split_pair(source, options, part)
    if not _is_table(rows):
        return _read_arrays(rows, options, part, schema).labelled(labels)
    with _naming(rows), open_table(_resolved(rows), options, schema) as table:
        return read_table_like(table, options, schema, labels is None).labelled(labels)


def _checked(dataset: Dataset, source: Data, schema: Schema, options: ReadOptions) -> Dataset:
    """Data that has the columns, the labels and the scale of `schema`."""
    if not _is_table(_split_pair(source, options, "test")[0]):
        missing = (*schema.reading.missing, *options.missing)
        dataset = dataset_with_gaps(dataset, missing, schema.task.label_words.tolist())
    with _naming(source):
        roles = schema.roles(skipped=True, label=False)
        if schema.width < dataset.width == len(roles):
            dataset = dataset.without([at for at, role in enumerate(roles) if role is None])
        if dataset.width != schema.width:
            raise InputError(
                f"the network reads {counted(schema.width, 'column')}, not {dataset.width:,}"
            )
        if schema.names and dataset.columns and list(dataset.columns) != list(schema.names):
            raise InputError("its columns are not the network's, in the network's order")
        ours, theirs = ([n for n in each.reading.shape if n > 1] for each in (schema, dataset))
        if ours and theirs and ours != theirs:
            raise InputError(
                f"the network reads rows of shape {schema.reading.shape}, "
                f"not {dataset.reading.shape}"
            )
        if len(schema.scale) and not options.any_scale:
            check_scale(dataset, schema.scale, schema.needed)
            check_categories(dataset, schema.words)
        return schema.task.with_known_labels(dataset)


def _split_pair(source: Data, options: ReadOptions, part: str) -> tuple[Any, Any]:
    """The rows of `part`, and their labels if those were given apart from them."""
    if isinstance(source, tuple) and len(source) == 2 and _is_rows(source[0]):
        options.refuse(["label"], "a table that holds its labels, not to a pair (x, y)")
        return source
    return find_part(_resolved(source), part) if _is_path(source) else source, None


def _is_rows(source: Any) -> bool:
    """Whether this has two axes or more, and so is not itself one row."""
    if isinstance(source, list | tuple):
        return bool(source) and not np.isscalar(source[0])
    return len(getattr(source, "shape", ())) > 1


def _is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and source != DIGITS


def _resolved(source: Any) -> Any:
    """A path that is known to exist. A data frame is left as it is."""
    if not _is_path(source):
        return source
    if not Path(source).exists():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(source))
    return Path(source)


def _naming(source: Any) -> AbstractContextManager[None]:
    return naming(source) if _is_path(source) else nullcontext()


def _is_table(source: Any) -> bool:
    return is_table(_resolved(source)) if _is_path(source) else is_frame(source)


def _is_bare_array(source: Any) -> bool:
    if _is_path(source):
        return Path(source).suffix.lower() == ".npy"
    rows = source[0] if isinstance(source, tuple) and source else source
    return not (isinstance(rows, Dataset | str | os.PathLike) or is_frame(rows))


def _read_arrays(
    source: Any,
    options: ReadOptions,
    part: str,
    like: Schema | None = None,
    keys: Sequence[str] = (),
) -> Dataset:
    """The `part` of any data in parts, which may be `like` earlier data. `keys` hold groups."""
    options.refuse_those_of_tables()
    path = _resolved(source) if _is_path(source) else None
    if path and not path.is_dir() and (read := kind_of(path).arrays):
        return read_archive(path, read(path), part, options.label, keys)
    options.refuse(["label"], "a CSV or a table, or a file of arrays")
    if path:
        return read_folder(path, part, like) if path.is_dir() else read_pictures([path], None, like)
    if isinstance(source, Dataset):
        return source
    return _digits() if isinstance(source, str) else from_arrays(source)


def _digits() -> Dataset:
    """scikit-learn's copy of Alpaydin and Kaynak's 8 × 8 handwritten digits."""
    from sklearn.datasets import load_digits

    digits = load_digits()
    return from_arrays(digits.images.astype(np.uint8), digits.target)
