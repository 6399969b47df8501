"""A trained network's clock rate and energy on its own data, by the model and by its gates.

Usage: python benchmarks/energy_examples.py PDK TECH NET INPUTS [KEYWORD=VALUE ...]
PDK is as for area_accuracy.py. The keywords are those of ChipOptions, such as mesh=2x2 or direct=1.
"""

import sys
from pathlib import Path

from energy_designs import VECTORS
from energy_measure import comparison, measured

from codonmesh import ChipOptions, load_network, price
from codonmesh.flow.console import print_facts
from codonmesh.flow.data import load_inputs
from codonmesh.flow.wording import energy_words, speed_facts

if __name__ == "__main__":
    pdk, tech, net, data, *words = sys.argv[1:]
    pairs = (word.split("=") for word in words)
    hardware = ChipOptions(
        **{key: int(value) if value.isdigit() else value for key, value in pairs}
    )
    network = load_network(net)
    inputs = load_inputs(data, network, features=hardware.features)
    whole = price(network, hardware, tech=tech, inputs=inputs.bits)
    print_facts(
        {"On all inputs": repr(whole), **speed_facts(whole), "  by part": energy_words(whole)}
    )
    some = inputs.take(slice(VECTORS))
    priced = price(network, hardware, tech=tech, inputs=some.bits)
    result = measured(priced, some.vectors, Path(pdk))
    comparison([(Path(net).name, priced, result)], f"On the first {len(some)}, without long wires")
