"""The columns and labels that new data has to match."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from codonmesh.model.data.reading import Reading
from codonmesh.model.data.scale import measure_scale
from codonmesh.model.dataset import Dataset
from codonmesh.model.metadata import metadata_of
from codonmesh.model.network import Network
from codonmesh.model.tasks.interface import Task


@dataclass(frozen=True, eq=False)
class Schema:
    """Data of `width` columns, called `names` if they had any, of which only `needed` are read.

    `words` has the known spellings in each text column. `label` names the column of labels.
    `scale` is as `measure_scale` gives it, or empty if it is not known.
    """

    width: int
    needed: Sequence[int]
    task: Task
    names: Sequence[str] = ()
    words: Mapping[int, Sequence[str]] = field(default_factory=dict)
    label: str = ""
    reading: Reading = field(default_factory=Reading)
    scale: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))

    @classmethod
    def of_dataset(cls, dataset: Dataset, task: Task) -> "Schema":
        width, names, words = dataset.width, dataset.columns, dataset.categories
        scale = measure_scale(dataset)
        return cls(width, range(width), task, names, words, dataset.label, dataset.reading, scale)

    @classmethod
    def of_network(cls, network: Network) -> "Schema":
        """With no encoder, a network reads unnamed columns that are bits already."""
        metadata = metadata_of(network)
        encoder, task, label = metadata.encoder, metadata.task, metadata.label
        if encoder is None:
            return cls(network.inputs, range(network.inputs), task, label=label)
        needed = np.unique(encoder.source).tolist()
        words = {at: encoder.words(at) for at in needed if encoder.text[at]}
        names, reading = encoder.columns.tolist(), metadata.reading
        reading = replace(reading, shape=tuple(encoder.image.tolist()) or reading.shape)
        scale = encoder.scale.reshape(-1, 3)
        return cls(encoder.width, needed, task, names, words, label, reading, scale)

    def roles(self, skipped: bool, label: bool) -> list[int | None]:
        """For each column of the training file, the one that it became here.

        One that was left out is None, and the label is `width`. Those are included if asked for.
        """
        reading = self.reading
        places = {at: column for column, at in enumerate(reading.places(self.width))}
        count = self.width + len(reading.skipped_at) + 1
        places[count - 1 if reading.label_at is None else reading.label_at] = self.width
        roles = [places.get(at) for at in range(count)]
        return [r for r in roles if (skipped or r is not None) and (label or r != self.width)]
