"""`evaluate` and `simulate` for any form of data. The layers that do the work take only bits."""

from typing import TYPE_CHECKING, Any

from codonmesh.floorplan.design import Design
from codonmesh.floorplan.options import ChipOptions, as_hardware
from codonmesh.flow.data import Data, load_inputs
from codonmesh.flow.readers.options import READ_KEYWORDS
from codonmesh.flow.sources import Source, network_of
from codonmesh.model import evaluate as evaluator
from codonmesh.model.support.arguments import checked_arguments

if TYPE_CHECKING:
    from codonmesh.sim.simulation import Simulation


@checked_arguments
def evaluate(network: Source, inputs: Data, **options: Any) -> evaluator.Result:
    """Run the model, and give the last level's `bits` and `sums`, and the `cycles` run.

    `inputs` are bits, (vectors, inputs), or data for the network's encoder in any form that
    `predict` takes. `options` say how to read a table.
    """
    network = network_of(network)
    return evaluator.evaluate(network, load_inputs(inputs, network, **options).bits)


@checked_arguments
def simulate(
    network: Source | Design, inputs: Data, hardware: ChipOptions | None = None, **settings: Any
) -> "Simulation":
    """Fit a network to `hardware`, run `inputs` through its Verilog, and compare with the model.

    `inputs` are as for `evaluate`. `settings` say how to read a table, or are those of
    `codonmesh.sim.simulate.simulate_design`.
    """
    from codonmesh.sim.simulate import simulate as simulate_bits

    reading = {name: settings.pop(name) for name in READ_KEYWORDS if name in settings}
    source = network if isinstance(network, Design) else network_of(network)
    reader = source.network if isinstance(source, Design) else source
    asked = as_hardware(hardware).features
    features = source.fixed_point if isinstance(source, Design) else asked
    data = load_inputs(inputs, reader, features=features, **reading)
    simulation = simulate_bits(source, data.vectors, hardware, **settings)
    return simulation.of_data(data, settings.get("only"))
