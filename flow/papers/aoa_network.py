"""An adapted graph as a network whose tables are filled: the work of `aoa --network`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from codonmesh.model.aoa.graph import Graph
from codonmesh.model.aoa.probe import final_bits
from codonmesh.model.aoa.wiring import like_network, majorities, program, to_network
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import as_bits
from codonmesh.model.files import PathLike
from codonmesh.model.metadata import metadata_of
from codonmesh.model.network import Network
from codonmesh.model.support.arrays import read_npy

if TYPE_CHECKING:
    from codonmesh.flow.data import Data

# How many examples are made up, and the most bits of state in all of them.
_LEAST_EXAMPLES, _MOST_EXAMPLES, _EXAMPLE_BITS = 64, 2048, 1 << 22


@dataclass(frozen=True, eq=False)
class Wired:
    """A `network` that was `taught` some `examples`, and the fraction of bits that it gets `right`.

    Those are the bits of all its CNs, once it has settled. `exact` counts its whole outputs.
    """

    network: Network
    taught: str
    examples: int
    right: float
    exact: float

    def summary(self) -> dict[str, Any]:
        sizes = {"levels": len(self.network.levels), "outputs": self.network.outputs}
        return sizes | {name: value for name, value in vars(self).items() if name != "network"}


def wired_network(
    graph: Graph, source: Network | Graph, inputs: "Data | None", targets: PathLike | None
) -> Wired:
    """The neurons learn `targets`, or what they did in a `source` network, or else a vote."""
    from codonmesh.flow.data import load_inputs

    if not graph.inputs:
        raise InputError("`network` needs a graph with inputs: vertices that only send")
    blank = like_network(graph, source) if isinstance(source, Network) else to_network(graph)
    examples = _made_up(blank) if inputs is None else load_inputs(inputs, blank).bits
    if targets is not None:
        taught, wanted = "the targets", as_bits(read_npy(targets), graph.neurons, str(targets))
    elif isinstance(source, Network):
        taught, wanted = "the given network's bits", final_bits(source, examples)
    else:
        taught, wanted = "each neuron's weighted majority", majorities(graph, examples)
    network = program(blank, examples, wanted)
    neurons = metadata_of(network).neurons
    right = final_bits(network, examples) == (wanted if neurons is None else wanted[:, neurons])
    exact = right[:, -network.outputs :].all(axis=1).mean()
    return Wired(network, taught, len(examples), float(right.mean()), float(exact))


def _made_up(network: Network) -> np.ndarray:
    """A memory's noisy patterns, or every vector, or else random ones."""
    metadata, rng = metadata_of(network), np.random.default_rng(0)
    if metadata.encoder:
        raise InputError("`network` needs `inputs`: data from which the thinned network can learn")
    count = int(np.clip(_EXAMPLE_BITS // network.state_bits, _LEAST_EXAMPLES, _MOST_EXAMPLES))
    if metadata.memory:
        return metadata.memory.probes(np.arange(count), rng)
    if network.inputs < count.bit_length():
        every = np.arange(1 << network.inputs)[:, None]
        return (every >> np.arange(network.inputs) & 1).astype(np.uint8)
    return rng.integers(2, size=(count, network.inputs), dtype=np.uint8)
