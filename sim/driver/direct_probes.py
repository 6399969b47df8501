"""Bringing what a direct design's tables give out to a port `activity`, for simulation only.

The copy of the Verilog gains ports and wires, and none of its own logic changes. A level's bits of
the port are low but for one clock of each vector and cycle. The simulators count when each is high.
For the player, the port shows the state instead.
"""

import re
from dataclasses import replace
from itertools import pairwise

from codonmesh.floorplan.direct.level import LevelPipeline
from codonmesh.floorplan.direct.stages import GROUP, VECTOR_BITS, DirectDesign
from codonmesh.hdl.common.heading import without_comments
from codonmesh.hdl.common.names import module_name
from codonmesh.hdl.direct.nets import Net, cat
from codonmesh.hdl.ports import wrapper_of
from codonmesh.hdl.verilog import Rtl


class _NotAsWrittenError(Exception):
    """The Verilog lacks a name that this release writes, as after synthesis or an edit."""


def operand_masks(plan: LevelPipeline) -> dict[int, tuple[int, ...]]:
    """The CNs that have tables, in the port's order, and the bits that each table gives."""
    if plan.is_lut:
        return dict.fromkeys(plan.cns.tolist(), (1,))
    return {cn: adder.masks for adder, cns in plan.adders.items() if adder.masks for cn in cns}


def _stage(design: DirectDesign, plan: LevelPipeline) -> int:
    """The stages of registers before a level's probe."""
    return design.clocking.stages_until(plan.ready if plan.is_lut else plan.start)


def clocks_to_read(design: DirectDesign) -> int:
    """With feedback: the clocks from taking a vector until all probes have shown one cycle."""
    return 1 + max(_stage(design, plan) for plan in design.levels)


def with_probes(rtl: Rtl, design: DirectDesign, levels: list[int]) -> tuple[Rtl, list[int]]:
    """The Verilog with a probe on each of these `levels` that can have one, and those levels."""
    probed, bits = [], 0
    for number in levels:
        masks = operand_masks(design.levels[number]).values()
        own = sum(mask.bit_count() for each in masks for mask in each)
        if 0 < own <= VECTOR_BITS.most - bits:
            probed.append(number)
            bits += own
    try:
        files = _probed_files(rtl, design, probed, bits) if probed else rtl.files
    except _NotAsWrittenError:
        return rtl, []
    return replace(rtl, files=files, ports=replace(rtl.ports, activity_bits=bits)), probed


def with_state_probe(rtl: Rtl, design: DirectDesign) -> Rtl | None:
    """With feedback: Verilog whose port has a 1 and then every CN's bit, as each cycle begins."""
    bits, nets = 1 + design.network.cns, []
    if design.streaming or bits > VECTOR_BITS.most:
        return None
    try:
        path = _path_of_port(rtl, design, bits)
        for number, level in enumerate(design.network.levels):
            for at in range(0, level.cns, GROUP):
                nets.append(Net(f"level{number}_state{at // GROUP}", min(GROUP, level.cns - at)))
                path[-1].require(nets[-1])
    except _NotAsWrittenError:
        return None
    begins = Net("loads", design.clocking.stages)[0]
    path[-1].append(f"assign activity = {begins} ? {cat([begins, *nets])} : 0;")
    files = {**rtl.files, **{each.file: each.text() for each in path}}
    return replace(rtl, files=files, ports=replace(rtl.ports, activity_bits=bits))


def _path_of_port(rtl: Rtl, design: DirectDesign, bits: int) -> list["_Module"]:
    """The modules from the top down to the datapath, each with the port `activity`."""
    instance = wrapper_of(rtl.ports).core
    names = [rtl.top, module_name(instance, rtl.top)] if instance else [rtl.top]
    path = [_Module(rtl, name) for name in [*names, module_name("datapath", rtl.top)]]
    *_, core, datapath = path
    for module in path:
        module.add_port(f"output wire [{bits - 1}:0] activity")
    for outer, inner in pairwise(path):
        outer.connect(inner.name, instance if inner is core else "datapath", ".activity(activity)")
    # Another count of stages is another pipeline, in which the tables are read at other times.
    if datapath.widths.get("loads", 0) != design.clocking.stages:
        raise _NotAsWrittenError
    return path


def _probed_files(rtl: Rtl, design: DirectDesign, levels: list[int], bits: int) -> dict[str, str]:
    *_, core, datapath = path = _path_of_port(rtl, design, bits)
    taken = "s_axis_tvalid" if design.is_free_running else "s_axis_tvalid && s_axis_tready"
    core.connect(datapath.name, "datapath", f".probe_taken({taken})")
    datapath.add_port("input wire probe_taken")
    adders: dict[str, _Module] = {}
    shown = [_probe_level(rtl, design, number, datapath, adders) for number in levels]
    datapath.append(f"assign activity = {cat(shown)};")
    return {**rtl.files, **{each.file: each.text() for each in [*path, *adders.values()]}}


def _probe_level(
    rtl: Rtl, design: DirectDesign, number: int, datapath: "_Module", adders: dict[str, "_Module"]
) -> Net:
    """A new wire of the datapath, with what a level's tables give while a vector reads them."""
    plan, name, nets = design.levels[number], f"level{number}", []
    if plan.is_lut:
        for first in range(0, len(plan.cns), GROUP):
            nets.append(Net(f"{name}_bits{first // GROUP}", min(GROUP, len(plan.cns) - first)))
            datapath.require(nets[-1])
    else:
        for cn, masks in operand_masks(plan).items():
            instance, width = f"{name}_cn{cn}", sum(mask.bit_count() for mask in masks)
            if (kind := datapath.module_of(instance)) not in adders:
                adders[kind] = _Module(rtl, kind)
                adders[kind].add_port(f"output wire [{width - 1}:0] probe")
                adders[kind].append("assign probe = operands;")
            adders[kind].require(Net("operands", width))
            nets.append(Net(f"probe_{instance}", width))
            datapath.declare(f"wire [{width - 1}:0] {nets[-1]};")
            datapath.connect(kind, instance, f".probe({nets[-1]})")
    tables, now = cat(nets), "probe_taken"
    stage, loads = _stage(design, plan), Net("loads", design.clocking.stages)
    if stage:
        now = f"probe_{name}_now"
        datapath.append(f"reg {now}; always @(posedge clk) {now} <= {loads[stage - 1]};")
    elif not design.streaming:
        now = str(loads[0])
    datapath.append(f"wire [{len(tables) - 1}:0] probe_{name} = {now} ? {tables} : 0;")
    return Net(f"probe_{name}", len(tables))


class _Module:
    """A module that has a file to itself, and additions that keep each line's number."""

    def __init__(self, rtl: Rtl, name: str) -> None:
        self.name, self.file = name, f"{name}.v"
        self._text = rtl.files.get(self.file, "")
        code = without_comments(self._text)
        header = re.search(rf"\bmodule\s+{name}\s*\(()[^;]*;", code)
        if not header or len(ends := list(re.finditer(r"\bendmodule\b", code))) != 1:
            raise _NotAsWrittenError
        if not re.search(r"\binput\b", header[0]):
            raise _NotAsWrittenError
        self._ports, self._body, self._end = header.start(1), header.end(), ends[0].start()
        declared = re.findall(r"\b(?:wire|reg)\s+(?:\[(\d+):0\]\s*)?(\w+)", code)
        self.widths = {net: int(top or 0) + 1 for top, net in declared}
        instances = re.finditer(r"\b(\w+__\w+)\s+(\w+)\s*\((?=\s*\.)", code)
        self._instances = {found[2]: (found[1], found.end()) for found in instances}
        self._additions: list[tuple[int, str]] = []

    def require(self, net: Net) -> None:
        if self.widths.get(net.name) != len(net):
            raise _NotAsWrittenError

    def module_of(self, instance: str) -> str:
        if instance not in self._instances:
            raise _NotAsWrittenError
        return self._instances[instance][0]

    def connect(self, module: str, instance: str, connection: str) -> None:
        if self.module_of(instance) != module:
            raise _NotAsWrittenError
        self._additions.append((self._instances[instance][1], f"{connection}, "))

    def add_port(self, declaration: str) -> None:
        self._additions.append((self._ports, f"{declaration}, "))

    def declare(self, statement: str) -> None:
        self._additions.append((self._body, f" {statement}"))

    def append(self, statement: str) -> None:
        self._additions.append((self._end, f"{statement}\n"))

    def text(self) -> str:
        parts, done = [], 0
        for place, addition in sorted(self._additions, key=lambda each: each[0]):
            parts += [self._text[done:place], addition]
            done = place
        return "".join([*parts, self._text[done:]])
