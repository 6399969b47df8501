"""`evaluate` and `simulate` for any form of data. The layers that do the work take only bits."""

from typing import TYPE_CHECKING, Unpack

from codonmesh.floorplan.design import Design
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.check_keywords import CheckKeywords
from codonmesh.flow.data import Data, load_inputs
from codonmesh.flow.readers.keywords import ReadKeywords
from codonmesh.model import evaluate as evaluator
from codonmesh.model.sources import Source, network_of
from codonmesh.model.support.arguments import checked_arguments

if TYPE_CHECKING:
    from codonmesh.sim.simulation import Simulation


@checked_arguments
def evaluate(network: Source, inputs: Data, **reading: Unpack[ReadKeywords]) -> evaluator.Result:
    """Run the model, and give the last level's `bits` and `sums`, and the `cycles` run.

    Parameters
    ----------
    network
        A `Network`, the path of its file, or a `Shape`.
    inputs
        Bits, (vectors, inputs), or data for the network's encoder in any form that `predict` takes.
    """
    network = network_of(network)
    return evaluator.evaluate(network, load_inputs(inputs, network, **reading).bits)


@checked_arguments
def simulate(
    network: Source | Design,
    inputs: Data,
    hardware: ChipOptions | None = None,
    **options: Unpack[CheckKeywords],
) -> "Simulation":
    """Run your own `inputs` through a network's Verilog, and compare with the model.

    It is `check_rtl` with those inputs.

    Parameters
    ----------
    network
        A `Network`, the path of its file, a `Shape`, or the `design` of an earlier result.
    inputs
        Bits, (vectors, inputs), or data for the network's encoder in any form that `predict` takes.
    hardware
        The chip. By default, a mesh that suits the network.
    """
    from codonmesh.flow.check import check_rtl

    return check_rtl(network, hardware, inputs=inputs, **options)
