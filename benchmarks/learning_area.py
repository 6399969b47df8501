"""Learning area

What `--learning` adds to a die, over the same mesh and lanes with entries as wide. Yosys maps each
chip with its memories, as `area --synth` does; its die is the estimated one with the measured cells
in place of the estimated. The fit saw none of these chips. The second table holds the mesh and
lanes, and sets each width against the 2-bit chip that cannot learn; in brackets is the part that
is not due to the wider entries. SPOON's learning adds 11.8%, quoted.
"""

from dataclasses import replace

from benchmarks.measure import report
from benchmarks.mnist_in_memory import SMALL
from benchmarks.page import table
from codonmesh import ChipOptions, Shape, load_network, price, train
from codonmesh.floorplan.mesh.learning import as_stored
from codonmesh.model.memory import shape_network

WIDTHS = (2, 3, 4, 5, 6, 8)


def both(network, hardware, **keywords):
    """The prices of a chip that learns, and of one that only holds the same entries."""
    learner = price(network, hardware, **keywords)
    chip, plain = learner.chip, as_stored(learner.design.network, ChipOptions())
    tables, half = plain.levels[-1].tables.copy(), 1 << chip.entry_bits - 1
    tables[..., 0], tables[..., 1] = -half, half - 1
    plain = replace(plain, levels=[*plain.levels[:-1], replace(plain.levels[-1], tables=tables)])
    same = ChipOptions((chip.width, chip.height), chip.lanes, bank=chip.bank)
    return learner, price(plain, same, **keywords)


def synthesized_die(priced):
    more_cells = priced.synthesized_netlist_mm2 - priced.netlist_mm2
    return priced.total_mm2 + more_cells * priced.tech.placement_overhead


def added_row(name, network, tech):
    learner, plain = both(network, ChipOptions(learning=True), tech=tech, synth=True)
    fractions = (
        learner.total_mm2 / plain.total_mm2,
        synthesized_die(learner) / synthesized_die(plain),
        learner.synthesized_logic_mm2 / plain.synthesized_logic_mm2,
        learner.logic_mm2 / learner.synthesized_logic_mm2,
    )
    sizes = learner.description.removesuffix(", learning"), learner.chip.entry_bits
    return [name, tech, *sizes, f"{learner.total_mm2:.3g}", *(f"{x - 1:+.1%}" for x in fractions)]


def width_row(name, network, tech):
    hardware = ChipOptions(**price(network, tech=tech).keywords, learning=True)
    pairs = [both(network, replace(hardware, bits=bits), tech=tech) for bits in WIDTHS]
    least = pairs[0][1].total_mm2
    cells = (f"{a.total_mm2 / least:.2f} ({a.total_mm2 / b.total_mm2 - 1:+.1%})" for a, b in pairs)
    return [name, tech, f"{least:.3g}", *cells]


def figures(mnist):
    report("train", mnist, *SMALL.split(), "-o", "net.npz")
    cases = [
        *(("MNIST, 204 codons", load_network("net.npz"), tech) for tech in ("sky130", "sg13g2")),
        ("Memory, 256 CNs of fan-in 64", shape_network(Shape()), "sky130"),
        ("Digits, 16 codons", train("digits", codons=16).network, "sky130"),
    ]
    header = "Network | Process | Chip | Bits | mm² | Added to the die: estimated | By Yosys"
    header += " | Added to the logic | Error of the estimated logic"
    yield table(header, [added_row(*case) for case in cases])
    header = "Network | Process | mm² at 2 bits | " + " | ".join(f"{n} bits" for n in WIDTHS)
    yield table(header, [width_row(*case) for case in cases])
