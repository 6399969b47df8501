"""`codonmesh area`: die area by part, clock rate, energy and yield."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from codonmesh.flow.cli.options.area import (
    Csv,
    DontUse,
    Inputs,
    Liberty,
    Plot,
    Tech,
    take_priced_source,
)
from codonmesh.flow.cli.options.chip import CHIP_OPTIONS, SHAPE_OPTIONS, Net, take_hardware
from codonmesh.flow.cli.options.groups import under, with_options
from codonmesh.flow.cli.options.training import CSV_OPTIONS
from codonmesh.flow.console import Json, print_facts, print_json, print_table
from codonmesh.model.support.words import counted

if TYPE_CHECKING:
    from codonmesh.floorplan.cost.price import Price

_yield = under("Yield")


@with_options(SHAPE_OPTIONS, CHIP_OPTIONS, CSV_OPTIONS)
def command(
    net: Net = None,
    tech: Tech = None,
    liberty: Liberty = None,
    dont_use: DontUse = None,
    synth: Annotated[bool, Option("--synth", help="Also measure the netlist with Yosys.")] = False,
    inputs: Inputs = None,
    defects: Annotated[
        float | None, _yield(metavar="X", help="Defects per cm², for the yield. Default: 0.5.")
    ] = None,
    spares: Annotated[
        int | None, _yield(metavar="N", help="Spare PNs. Default: as many as waste least silicon.")
    ] = None,
    plot: Plot = None,
    csv: Csv = None,
    report: Annotated[
        Path | None, Option(metavar="FILE", help="Write the report, one HTML page. Builds a shape.")
    ] = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Estimate die area, clock rate, energy per vector and yield, beside direct wiring's metal.

    A shape is priced in closed form, at any size. Without --tech, the paper's 1988 process is
    shown beside sky130.
    """
    source, hardware = take_priced_source(net, options), take_hardware(options)
    from codonmesh.floorplan.cost.technology import PAPER_TECHNOLOGY
    from codonmesh.flow.area import price
    from codonmesh.flow.area_files import AREA_MARK, check_outputs, save_area

    check_outputs(plot, csv, AREA_MARK)
    if report:
        from codonmesh.flow.report import check_report_path, save_report

        check_report_path(report)
    given = {"build": bool(report), "tech": tech, "defects": defects, "dont_use": dont_use}
    options |= {name: value for name, value in given.items() if value is not None}
    area = price(
        source, hardware, liberty=liberty, synth=synth, inputs=inputs, spares=spares, **options
    )
    areas = [area] if tech or liberty else [area, area.in_technology(PAPER_TECHNOLOGY)]
    save_area(areas, plot, csv)
    if report:
        save_report(area, report, name=net and net.name)
    if json:
        print_json(area.summary())
    else:
        _show(areas)


def _show(areas: list["Price"]) -> None:
    from codonmesh.floorplan.cost.crossover import Family
    from codonmesh.floorplan.cost.energy import ENERGY_PARTS
    from codonmesh.floorplan.cost.price import PARTS
    from codonmesh.flow.area import wired_directly, with_shared_taps
    from codonmesh.flow.wording import (
        BY_FORMULA,
        beside_words,
        crossover_facts,
        fit_words,
        percent,
        reticle_words,
        speed_facts,
        wire_words,
        yield_words,
    )
    from codonmesh.model.support.words import figure

    area, workload, plan = areas[0], areas[0].workload, areas[0].floorplan
    how = "" if workload.network else ", in closed form"
    vectors = "noisy patterns" if workload.shape else "random inputs"
    facts = {
        "Network": f"{counted(workload.cns, 'CN')}, "
        f"{counted(workload.connections, 'connection')}{how}",
        "Hardware": f"{area.description}, in {area.tech.name}",
        "Die": f"{figure(area.total_mm2)} mm², {figure(plan.width / 1e3)} × "
        f"{figure(plan.height / 1e3)} mm" + f" ({BY_FORMULA})" * area.ram_by_formula,
        **({"  past a reticle": words} if (words := reticle_words(area)) else {}),
        "  for each": f"CN {figure(area.um2_per_cn)} µm², "
        f"connection {figure(area.um2_per_connection)} µm²",
        "Netlist": f"{figure(area.cells_mm2)} mm² of standard cells"
        + f" and {figure(area.macros_mm2)} mm² of RAM macros" * bool(area.macros_mm2),
        "Wires": wire_words(area),
        "Time": f"{figure(area.clocks_per_cycle)} clocks per network update, "
        f"for {'the given inputs' if workload.has_own_inputs else vectors}",
        **speed_facts(area),
        "Yield": yield_words(area.die_yield),
        **crossover_facts(Family.of(area)),
    }
    if wired := wired_directly(area):
        facts["With --direct"] = (
            f"{figure(wired.area)} mm² ({wired.area / area.area - 1:+.0%}), but cannot be reloaded"
            + ", and is too large to generate" * bool(wired.obstacle)
        )
    if shared := with_shared_taps(area):
        facts[f"With --share {shared.workload.share}"] = (
            f"{figure(shared.area)} mm² ({shared.area / area.area - 1:+.0%}) and "
            f"{figure(shared.clocks)} clocks, if that many neighbours had the same taps"
        )
    if measured := area.synthesized_netlist_mm2:
        error = area.netlist_mm2 / measured - 1
        facts["Yosys measures"] = f"{figure(measured)} mm² of netlist (estimate {error:+.1%})"
    elif measured := area.synthesized_logic_mm2:
        error = area.logic_mm2 / measured - 1
        facts["Yosys measures"] = f"{figure(measured)} mm² of logic (estimate {error:+.1%})"
    print_facts(facts)

    def row(name: str, values: list[float], fraction: str = "") -> list[str]:
        return [name, *map(figure, values), fraction]

    rows = [
        row(PARTS[part], [each.parts_mm2[part] for each in areas], percent(mm2 / area.total_mm2))
        for part, mm2 in area.parts_mm2.items()
    ]
    rows += [row("Die", [each.total_mm2 for each in areas]), [""] * (len(areas) + 2)]
    if area.chip:
        rows += [row("Metal of the mesh's links", [each.wires_mm2 for each in areas])]
    rows += [
        row("Direct metal, by the paper's rule", [each.direct_metal_mm2 for each in areas]),
        row("Direct metal, a tree per source", [each.routed_metal_mm2 for each in areas]),
    ]
    print_table(["mm²", *(each.tech.name for each in areas), "Fraction"], rows)
    if area.energy_parts_nj and (total := area.energy_nj):
        parts = area.energy_parts_nj.items()
        rows = [row(ENERGY_PARTS[part], [nj], percent(nj / total)) for part, nj in parts]
        print_table(["nJ per vector", area.tech.name, "Fraction"], [*rows, row("Energy", [total])])
    print("\nEstimates, without pads, power grid and test logic.", end="")
    for each in areas:
        sources = each.tech.sources
        if modelled := [name for name in ("cells", "ram", "metal") if sources[name].model]:
            print(
                f" Modelled in {each.tech.name}: {', '.join(modelled).replace('ram', 'RAM')}.",
                end="",
            )
    print(f"\n{fit_words(area)}")
    for other in areas[1:]:
        print(beside_words(area, other))
