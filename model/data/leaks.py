"""Columns that would give the labels away, and that new data cannot be trusted to have."""

from collections.abc import Collection
from dataclasses import replace

from codonmesh.model.data.identifiers import without_identifiers
from codonmesh.model.dataset import Dataset


def without_leaks(
    dataset: Dataset, keep: Collection[int] = (), group: Collection[int] = ()
) -> Dataset:
    """A table less such columns, other than those to `keep`. Those in `group` become its groups."""
    groups = {dataset.titles()[at]: dataset.values[:, at] for at in group}
    dataset = replace(dataset, groups={**dataset.groups, **groups}).without(group)
    return without_identifiers(dataset, [at - sum(each < at for each in group) for at in keep])
