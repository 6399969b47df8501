"""A small direct design, placed and routed on Debian's osu018."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from calibration.gate_level.measure import Bench, driver_without_sums
from calibration.gate_level.netlist import HIGH, synthesized_netlist
from calibration.layout.die import die_of
from calibration.layout.flow import lay_out
from calibration.layout.lef import read_lef
from calibration.layout.trees import BUFFER_FAN_OUT
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.area import price, technology
from codonmesh.flow.verilog import export_verilog
from codonmesh.hdl.tools.liberty import read_liberty
from codonmesh.model.memory import shape_network
from codonmesh.model.shape import Shape
from codonmesh.sim.stimulus import default_vectors

OSU018 = Path("/usr/share/qflow/tech/osu018/osu018_stdcells.lib")
LEF = OSU018.with_suffix(".lef").read_text()
SHAPE = Shape(4, 4, order=2, redundancy=1, patterns=2, bits=2)


class Routed:
    def __init__(self, folder):
        tech, network = technology(liberty=OSU018), shape_network(SHAPE)
        hardware = ChipOptions(direct=True)
        self.inputs = default_vectors(network, SHAPE, 8, 0)
        self.price = price(network, hardware, tech=tech, inputs=self.inputs)
        exported = export_verilog(network, folder, hardware, tech=tech)
        self.netlist = synthesized_netlist(exported.folder, "codonmesh")
        self.cells, self.die = read_liberty([OSU018]).cells, die_of(self.price)
        self.layout = self.on(self.die)

    def on(self, die):
        metal = self.price.tech.metal
        return lay_out(self.netlist, self.cells, read_lef(LEF), die, metal, routed=True)


@pytest.fixture(scope="module")
def routed(tmp_path_factory):
    return Routed(tmp_path_factory.mktemp("routed") / "chip")


def touching(boxes, others):
    """For each pair of (left, bottom, right, top), whether they have a point in common."""
    apart = np.maximum(boxes[:, None, :2] - others[:, 2:], others[:, :2] - boxes[:, None, 2:])
    return (apart < 1e-6).all(axis=2)


def boxes_of(segments):
    ends = segments[:, 2:].reshape(-1, 2, 2)
    return np.hstack([ends.min(axis=1), ends.max(axis=1)])


def pin_box(pin):
    """What the pin's shapes span, and the half of a track that a wire may stop short of them."""
    half = np.zeros(2)
    if pin.kind:
        shapes = re.search(rf"MACRO {pin.kind}\n.*?PIN {pin.name}\n(.*?)END", LEF, re.S)[1]
        corners = np.array(re.findall(r"-?\d+\.\d+", shapes), float).reshape(-1, 2)
        half = np.ptp(corners, axis=0) / 2 + 0.5
    middle = np.array([pin.x, pin.y])
    return np.concatenate([middle - half, middle + half])


def test_the_wires_of_each_net_join_all_of_its_pins(routed):
    layout, joined = routed.layout, defaultdict(set)
    for kind, found in layout.netlist.kinds.items():
        for name, nets in found.pins.items():
            for row, (net,) in enumerate(nets.tolist()):
                joined[net].add((kind, row, name))
    assert layout.unrouted == 0
    assert set(layout.pins) >= {net for net, pins in joined.items() if net > HIGH and len(pins) > 1}
    for net, pins in layout.pins.items():
        assert {pin[:3] for pin in pins if pin.kind} == joined[net]
        wires = boxes_of(layout.segments[layout.segments[:, 0] == net])
        shapes = np.vstack([wires, *map(pin_box, pins)])
        assert connected_components(touching(shapes, shapes))[0] == 1


def test_no_two_nets_touch_on_a_layer(routed):
    segments = routed.layout.segments
    for layer in np.unique(segments[:, 1]):
        own = segments[segments[:, 1] == layer]
        first, second = np.nonzero(touching(boxes_of(own), boxes_of(own)))
        assert (own[first, 0] == own[second, 0]).all()


def test_cells_lie_apart_on_the_die(routed):
    corners, sizes = np.hsplit(routed.layout.boxes, 2)
    insides = np.hstack([corners + 0.01, corners + sizes - 0.01])
    assert touching(insides, insides).sum() == len(insides)
    assert (insides > 0).all()
    assert (insides[:, 2:] < (routed.die.width, routed.die.height)).all()


def test_the_netlist_with_its_trees_gives_the_models_answers(routed):
    layout = routed.layout
    assert layout.is_clock.sum() > 2
    assert max(map(len, layout.pins.values())) <= 1 + BUFFER_FAN_OUT
    bench = Bench(layout.netlist, routed.cells, routed.price.tech, layout.capacitances)
    clocks, _ = bench.run(driver_without_sums(routed.price.design), routed.inputs)
    assert clocks == pytest.approx(routed.price.clocks_per_vector, rel=0.05)


def test_a_die_that_is_too_small_is_refused(routed):
    die = routed.die
    with pytest.raises(ValueError, match=r"the cells take 1\d\d% of the die's rows"):
        routed.on(die._replace(regions=[(0, 0, die.width, die.height / 4)]))
