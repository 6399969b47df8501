"""The netlist that an export's own script makes, flattened into arrays of net numbers."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from codonmesh.hdl.asic.handoff import SCRIPT
from codonmesh.hdl.tools.cells import truth_table
from codonmesh.hdl.tools.yosys import run_yosys

LOW, HIGH = 0, 1
# A cell drives up to so many pins itself, and a buffer up to so many.
CELL_FAN_OUT, BUFFER_FAN_OUT = 8, 16


@dataclass
class Instances:
    """All cells of one kind: the nets of each pin (cells, bits), and each cell's block."""

    pins: dict
    blocks: np.ndarray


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
                {pin: joined[np.vstack([pins[pin] for pins, _ in each])] for pin in each[0][0]},
                np.concatenate([blocks for _, blocks in each]),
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
        for kind, pins in leaves.items():
            count = len(next(iter(pins.values())))
            self._cells[kind].append(({p: nets[bits] for p, bits in pins.items()}, [block] * count))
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
            module, leaves, children = self._modules[name], defaultdict(list), {}
            bits = {}
            for net, found in sorted(module["netnames"].items(), key=lambda n: -n[1]["hide_name"]):
                bits |= dict.fromkeys(_bits(found["bits"]), "" if found["hide_name"] else net)
            names = [bits.get(bit, "") for bit in range(max([HIGH, *bits]) + 1)]
            for instance, cell in module["cells"].items():
                if "blackbox" in self._modules[cell["type"]]["attributes"]:
                    leaves[cell["type"]].append(cell["connections"])
                else:
                    children[instance] = cell
            arrays = {kind: self._pins(kind, cells, names) for kind, cells in leaves.items()}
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


def add_buffers(netlist, cells, figures, clock_nets):
    """Put a tree of buffers on each net that has too many pins, as a layout flow would."""
    buffer, inputs = _best_buffer(cells, figures), list(netlist.pins(cells, "inputs"))
    pins = [nets for _, _, nets in inputs]
    blocks = np.concatenate(
        [netlist.kinds[kind].blocks.repeat(n.shape[1]) for kind, _, n in inputs]
    )
    sinks, first_net = np.concatenate([nets.ravel() for nets in pins]), netlist.nets
    first_sink = len(sinks)
    # One pin of a macro may be as much as a cell can drive.
    most = CELL_FAN_OUT * figures.pin_load
    heavy = [nets.ravel() for kind, pin, nets in inputs if cells[kind].capacitance(pin) > most]
    heavy = np.setdiff1d(np.concatenate([[LOW], *heavy]), [LOW, HIGH, *clock_nets])
    while True:
        counts = np.bincount(sinks, minlength=first_net)
        counts[[LOW, HIGH, *clock_nets]] = 0
        crowded = np.flatnonzero(counts[sinks] > CELL_FAN_OUT * ~np.isin(sinks, heavy))
        # The nets of the buffers that are there already are as full as they should be.
        crowded = crowded[sinks[crowded] < first_net]
        if not len(crowded):
            break
        heavy = heavy[:0]
        crowded = crowded[np.lexsort((blocks[crowded], sinks[crowded]))]
        nets = sinks[crowded]
        turn = np.arange(len(nets)) - np.searchsorted(nets, nets)
        branch = turn * -(-counts[nets] // BUFFER_FAN_OUT) // counts[nets]
        starts = (turn == 0) | (np.diff(branch, prepend=0) != 0)
        sinks[crowded] = first_net + len(sinks) - first_sink + starts.cumsum() - 1
        sinks, blocks = np.append(sinks, nets[starts]), np.append(blocks, blocks[crowded[starts]])
    for nets, new in zip(pins, np.split(sinks, np.cumsum([n.size for n in pins])), strict=False):
        nets[:] = new.reshape(nets.shape)
    count = len(sinks) - first_sink
    added = {buffer.inputs[0]: sinks[first_sink:], buffer.outputs[0]: first_net + np.arange(count)}
    had = netlist.kinds.get(buffer.name, Instances(dict.fromkeys(added, ()), ()))
    netlist.kinds[buffer.name] = Instances(
        {pin: np.append(had.pins[pin], nets).astype(int)[:, None] for pin, nets in added.items()},
        np.append(had.blocks, blocks[first_sink:]).astype(int),
    )
    netlist.net_names = np.append(netlist.net_names, [""] * count)


def _best_buffer(cells, figures):
    """The one with the least product of area and delay³, when it drives a full branch."""
    plain = [cell for cell in cells.values() if len(cell.inputs) == len(cell.outputs) == 1]
    buffers = [cell for cell in plain if truth_table(cell.function, cell.inputs) == 0b10]
    load = BUFFER_FAN_OUT * figures.pin_load
    return min(buffers, key=lambda c: c.area * c.delay(c.outputs[0], figures.slew, load) ** 3)
