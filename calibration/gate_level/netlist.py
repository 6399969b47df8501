"""The netlist that an export's own script makes, flattened into arrays of net numbers."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from codonmesh.hdl.asic.handoff import SCRIPT
from codonmesh.hdl.tools.yosys import run_yosys

LOW, HIGH = 0, 1


@dataclass
class Instances:
    """All cells of one kind: the nets of each pin (cells, bits), each cell's block and name."""

    pins: dict
    blocks: np.ndarray
    names: Sequence[str] = ()


@dataclass
class Netlist:
    """`kinds` has the `Instances` of each cell. A block is a module's path without its numbers."""

    kinds: dict
    inputs: dict
    outputs: dict
    net_names: np.ndarray
    block_names: list

    @property
    def nets(self):
        return len(self.net_names)

    def pins(self, cells, direction):
        """The kind of cell, the name and the nets of all "inputs" or all "outputs"."""
        for kind, found in self.kinds.items():
            for pin in getattr(cells[kind], direction):
                yield kind, pin, found.pins[pin]


def synthesized_netlist(folder, top):
    """Run the script of an export that has its library."""
    run_yosys([f"script {SCRIPT}", "write_json netlist.json"], folder)
    return _Flattener(json.loads((folder / "netlist.json").read_bytes())["modules"]).netlist(top)


class _Flattener:
    def __init__(self, modules):
        self._modules, self._parsed = modules, {}
        self._names, self._joined, self._blocks = ["0", "1"], [], {}
        self._cells = defaultdict(list)

    def netlist(self, top):
        nets = self._add(top, "")
        ends = np.concatenate([np.zeros((2, 0), int), *self._joined], axis=1)
        graph = coo_matrix((np.ones(ends.shape[1]), tuple(ends)), (len(self._names),) * 2)
        joined = connected_components(graph, directed=False)[1]
        kinds = {
            kind: Instances(
                {pin: joined[np.vstack([pins[pin] for pins, *_ in each])] for pin in each[0][0]},
                np.concatenate([[block] * len(names) for _, block, names in each]),
                [name for *_, names in each for name in names],
            )
            for kind, each in self._cells.items()
        }
        ports = {"input": {}, "output": {}}
        for name, port in self._modules[top]["ports"].items():
            ports[port["direction"]][name] = joined[nets[_bits(port["bits"])]]
        names = np.array(self._names, object)[np.unique(joined, return_index=True)[1]]
        return Netlist(kinds, ports["input"], ports["output"], names, list(self._blocks))

    def _add(self, module, path):
        """Add one instance of a module, and give the net of each of its bits."""
        leaves, children, names = self._parse(module)
        nets = len(self._names) + np.arange(len(names))
        nets[[LOW, HIGH]] = LOW, HIGH
        self._names += [f"{path}{name}" for name in names]
        block = self._blocks.setdefault(re.sub(r"\d", "", path[:-1]), len(self._blocks))
        for kind, (pins, instances) in leaves.items():
            pins = {pin: nets[bits] for pin, bits in pins.items()}
            self._cells[kind].append((pins, block, [path + each for each in instances]))
        for name, cell in children.items():
            inner, ports = (
                self._add(cell["type"], f"{path}{name}/"),
                self._modules[cell["type"]]["ports"],
            )
            for port, bits in cell["connections"].items():
                if bits:
                    self._joined.append(
                        np.array([nets[_bits(bits)], inner[_bits(ports[port]["bits"])]])
                    )
        return nets

    def _parse(self, name):
        if name not in self._parsed:
            module, leaves, children = self._modules[name], defaultdict(dict), {}
            bits = {}
            for net, found in sorted(module["netnames"].items(), key=lambda n: -n[1]["hide_name"]):
                bits |= dict.fromkeys(_bits(found["bits"]), "" if found["hide_name"] else net)
            names = [bits.get(bit, "") for bit in range(max([HIGH, *bits]) + 1)]
            for instance, cell in module["cells"].items():
                if "blackbox" in self._modules[cell["type"]]["attributes"]:
                    leaves[cell["type"]][instance] = cell["connections"]
                else:
                    children[instance] = cell
            arrays = {
                kind: (self._pins(kind, cells.values(), names), list(cells))
                for kind, cells in leaves.items()
            }
            self._parsed[name] = arrays, children, names
        return self._parsed[name]

    def _pins(self, kind, cells, names):
        """A pin that is left open gets a net of its own."""

        def new_nets(count):
            names.extend([""] * count)
            return range(len(names) - count, len(names))

        return {
            pin: np.array(
                [_bits(cell.get(pin, ())) or new_nets(len(port["bits"])) for cell in cells]
            )
            for pin, port in self._modules[kind]["ports"].items()
        }


def _bits(bits):
    return [bit if isinstance(bit, int) else int(bit == "1") for bit in bits]
