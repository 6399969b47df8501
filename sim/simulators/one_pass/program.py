"""The C++ files of a mesh: the top's and the tile's functions, and the tables of `device.cc`."""

from collections.abc import Iterable, Sequence

from codonmesh.hdl.common.axis import Ports
from codonmesh.sim.simulators.one_pass.cells import UnsuitedError
from codonmesh.sim.simulators.one_pass.module import Json, Module
from codonmesh.sim.simulators.one_pass.schedule import Code, cone, schedule
from codonmesh.sim.simulators.one_pass.words import Word, word_masks

_INPUTS = {
    "rst": "reset",
    "s_axis_tvalid": "in_valid",
    "s_axis_tdata": "in[{}]",
    "s_axis_tlast": "in[IN_CHUNKS]",
    "m_axis_tready": "out_ready",
}
_OUTPUTS = {
    "s_axis_tready": "in_ready",
    "m_axis_tvalid": "out_valid",
    "m_axis_tdata": "out[{}]",
    "m_axis_tlast": "out[OUT_CHUNKS]",
    "activity": "activity[{}]",
}


def write_program(modules: Json, tile_name: str, ports: Ports, files: int) -> dict[str, str]:
    """`sizes.h`, `design.h`, and the functions of the module `top` and its tile in some `files`."""
    top = Module(modules["top"], "clk")
    copies = {name: c["connections"] for name, c in top.cells.items() if c["type"] == tile_name}
    if not copies or any(nets.get("clk") != top.clock for nets in copies.values()):
        raise UnsuitedError("no tiles on the top's clock")
    if top.port_nets("input").keys() != _INPUTS.keys():
        raise UnsuitedError("further inputs")

    tile = Module(modules[tile_name], "clk")
    inputs = {}
    for port, nets in tile.port_nets("input").items():
        inputs[port] = [tile.keep(mask) for mask in word_masks(len(nets))]
        tile.drive(nets, inputs[port])
    input_words = len(tile.kept)
    tile.connect()
    outputs = {port: tile.read(nets) for port, nets in tile.port_nets("output").items()}
    shown = [word for words in outputs.values() for word in words]
    tile_code = schedule(tile, {}, shown)

    for port, nets in top.port_nets("input").items():
        masks = enumerate(word_masks(len(nets)))
        top.drive(
            nets, [top.words.make(f"pins.{_INPUTS[port].format(n)}", mask=m) for n, m in masks]
        )
    for number, connections in enumerate(copies.values()):
        for port, words in outputs.items():
            top.drive(connections.get(port, ()), [_seen(top, w, tile_code, number) for w in words])
    top.connect(apart=tile_name)

    passed_on = {*shown, *(operand for word in cone(shown, set()) for operand in word.operands)}
    start, before = [], {}
    for number, connections in enumerate(copies.values()):
        for port, words in inputs.items():
            for word, value in zip(words, top.read(connections.get(port, ())), strict=False):
                if value.constant:
                    start.append(f"{_of_tile(number, word.text)} = {value.mask}u;")
                elif word in passed_on:
                    raise UnsuitedError("a path through the tile")
                else:
                    before[_of_tile(number, word.text)] = value
    for port, nets in top.port_nets("output").items():
        for index, value in enumerate(top.read(nets) if port in ports.members() else ()):
            before[f"pins.{_OUTPUTS[port].format(index)}"] = value
    top_code = schedule(top, before)

    sizes = [f"#define TILES {len(copies)}", f"#define INPUT_WORDS {input_words}"]
    design = [f"static const char *const tile_names[] = {_list(map(_quoted, copies))};"]
    functions = []
    for name, module, code in (("top", top, top_code), ("tile", tile, tile_code)):
        counts = len(module.kept), len(module.memories), code.scratch, code.guards
        sizes.append(f"#define {name.upper()}_SIZES {', '.join(str(n + 1) for n in counts)}")
        design.append(f"namespace {name} {{\n{_tables(module)}")
        for step, bodies in (("edge", code.edge), ("show", code.show)):
            names = [f"{step}{number}" for number in range(len(bodies))]
            design += [f"Step {function};" for function in names]
            design.append(f"static Step *const {step}[] = {_list([*names, 'nullptr'])};")
            functions += [
                f"namespace {name} {{ STEP({function},\n{body}) }}\n"
                for function, body in zip(names, bodies, strict=True)
            ]
        design.append("}")
    design += ["static void tie_inputs() {", *start, "}"]
    parts = {
        f"part{n}.cc": "".join(['#include "words.h"\n', *functions[n::files]]) for n in range(files)
    }
    return {"sizes.h": "\n".join([*sizes, ""]), "design.h": "\n".join([*design, ""])} | parts


def _of_tile(number: int, place: str) -> str:
    return f"OF_TILE({number}, {place})"


def _seen(top: Module, output: Word, code: Code, number: int) -> Word:
    """A word of one tile's output, as the top sees it."""
    if output.constant:
        return top.words.constant(output.mask)
    return top.words.make(_of_tile(number, code.places.get(output, output.text)), mask=output.mask)


def _tables(module: Module) -> str:
    """How the module powers up. Each table ends in an empty entry."""
    rows: dict[str, Iterable[Sequence[object]]] = {
        "Register registers": module.kept,
        "Memory shapes": [(_quoted(m.name), m.depth, m.width) for m in module.memories],
        "Contents contents": [
            (write.memory, write.index.mask, write.data.mask, write.mask.mask)
            for write in module.first_writes
            if write.mask.mask
        ],
    }
    return "".join(
        f"static const {name}[] = {_list([*map(_list, table), '{}'])};\n"
        for name, table in rows.items()
    )


def _list(items: Iterable[object]) -> str:
    return f"{{{', '.join(map(str, items))}}}"


def _quoted(name: str) -> str:
    """A name in Verilog may hold any character."""
    return '"' + "".join(f"\\{byte:03o}" for byte in name.encode()) + '"'
