"""`codonmesh explore`: the area-time front, from one processor to direct wiring."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit

from codonmesh.floorplan.options import as_mesh
from codonmesh.flow.cli.commands.explore_budgets import (
    BUDGET_OPTIONS,
    refuse_budget_options,
    sweep_budgets,
)
from codonmesh.flow.cli.options.area import (
    Csv,
    DontUse,
    Inputs,
    Liberty,
    Plot,
    Tech,
    take_priced_source,
)
from codonmesh.flow.cli.options.chip import CHIP_OPTIONS, SHAPE_OPTIONS, Net
from codonmesh.flow.cli.options.groups import under, with_options
from codonmesh.flow.cli.options.training import CSV_OPTIONS
from codonmesh.flow.console import Json, print_facts, print_json, print_table
from codonmesh.model.errors import InputError
from codonmesh.model.support.words import counted

if TYPE_CHECKING:
    from codonmesh.floorplan.cost.price import Price
    from codonmesh.flow.exploring.explore import Exploration


_goal, _verifying = under("The goal"), under("Verifying")


def _list(meaning: str, metavar: str = "N,N") -> Any:
    return under("What to try")(metavar=metavar, help=meaning)


@with_options(SHAPE_OPTIONS, {"learning": CHIP_OPTIONS["learning"]}, CSV_OPTIONS, BUDGET_OPTIONS)
def command(
    net: Net = None,
    max_area: Annotated[
        float | None, _goal(metavar="MM2", help="Find the fastest die within this area.")
    ] = None,
    max_clocks: Annotated[
        float | None, _goal(metavar="N", help="Least area within N clocks per network update.")
    ] = None,
    max_power: Annotated[
        float | None,
        _goal(metavar="MW", help="Find the fastest within this power, in mW, at any clock."),
    ] = None,
    least_energy: Annotated[
        bool, _goal("--least-energy", help="Find the least energy per vector, within any bounds.")
    ] = False,
    min_capacity: Annotated[
        float | None,
        _goal(metavar="N", help="Without NET: choose among all shapes that hold N vectors."),
    ] = None,
    mesh: Annotated[str | None, _list("Meshes to try. Default: 1x1 upward.", "WxH,WxH")] = None,
    lanes: Annotated[
        str | None, _list("Lanes to try: 1,2,4 or 1-32. Default: to suit the network.")
    ] = None,
    banks: Annotated[
        str | None, _list("Banks to try. Default: to suit the CNs that share taps.")
    ] = None,
    shares: Annotated[
        str | None, _list("Without NET: other values of --share to compare. Default: 1,4,16,32.")
    ] = None,
    fan_ins: Annotated[
        str | None, _list("Without NET: fan-ins to try. Default: 1/4 to 4 times --fan-in.")
    ] = None,
    orders: Annotated[str | None, _list("Without NET: orders to try. Default: 2,4,6.")] = None,
    redundancies: Annotated[
        str | None, _list("Without NET: redundancies to try. Default: 1,2,3.")
    ] = None,
    tech: Tech = None,
    liberty: Liberty = None,
    dont_use: DontUse = None,
    inputs: Inputs = None,
    verify: Annotated[
        bool, _verifying("--verify", help="Simulate and synthesise the Pareto front. Can resume.")
    ] = False,
    jobs: Annotated[
        int | None,
        _verifying(
            metavar="N", help="Processes for --verify or --lut-budgets. Default: one per core."
        ),
    ] = None,
    scheduler: Annotated[
        str | None,
        _verifying(metavar="ADDRESS", help="A Dask cluster for --verify or --lut-budgets."),
    ] = None,
    plot: Plot = None,
    csv: Csv = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Sweep meshes, lanes, banks and direct wiring; name the best reloadable and hard-wired one.

    The goal is the least area × time, unless a bound or --least-energy is given. A shape is also
    swept over fan-in, order and redundancy, against the vectors that it holds, and over --share.
    With labelled data and --lut-budgets, it sweeps accuracy against LUTs instead.
    """
    if "lut_budgets" in options:
        return sweep_budgets(**locals())
    refuse_budget_options(options)
    source = take_priced_source(net, options)
    for name, value in {"--jobs": jobs, "--scheduler": scheduler}.items():
        if value is not None and not verify:
            raise InputError(f"{name} applies only to --verify and --lut-budgets")
    lists = {"lanes": lanes, "banks": banks, "shares": shares}
    lists |= {"fan_ins": fan_ins, "orders": orders, "redundancies": redundancies}
    options |= {name: _numbers(name, text) for name, text in lists.items() if text is not None}
    if mesh is not None:
        options["meshes"] = [as_mesh(each.strip(), "--mesh") for each in mesh.split(",")]
    options["bits"] = options.pop("learning_bits", None)
    if tech is not None:
        options["tech"] = tech
    from codonmesh.flow.area_files import POINTS_MARK, check_outputs, save_exploration
    from codonmesh.flow.exploring.explore import explore
    from codonmesh.flow.exploring.goal import Goal

    check_outputs(plot, csv, POINTS_MARK)
    goal = Goal(max_area, max_clocks, min_capacity, max_power, least_energy)
    found = explore(
        source, goal, liberty=liberty, dont_use=dont_use or (), inputs=inputs, **options
    )
    if verify:
        from codonmesh.flow.verify_front import verify_front

        found = verify_front(found, jobs=jobs, scheduler=scheduler)
    save_exploration(found, plot, csv)
    if json:
        print_json(found.summary())
    else:
        _show(found)
    if found.mismatches:
        raise Exit(1)


def _numbers(name: str, text: str) -> list[int]:
    numbers: list[int] = []
    for part in text.split(","):
        first, dash, last = (word.strip() for word in part.partition("-"))
        ends = (first, last if dash else first)
        if not all(end.isdecimal() and len(end) < 14 for end in ends) or not (
            0 <= int(ends[1]) - int(first) < 1000 and int(first) > 0
        ):
            raise InputError(f"--{name.replace('_', '-')} must be like 1,2,4 or 1-8, not {text!r}")
        numbers += range(int(first), int(ends[1]) + 1)
    return numbers


def _show(found: "Exploration") -> None:
    from codonmesh.flow.wording import (
        BY_FORMULA,
        crossover_facts,
        lesson_words,
        point_columns,
        point_words,
        reticle_words,
    )

    def shape_of(point: "Price") -> list[str]:
        shape = point.workload.nearest_shape
        numbers = (shape.fan_in, shape.order, shape.redundancy, round(point.workload.capacity or 0))
        return [f"{number:,}" for number in numbers]

    def costs(point: "Price") -> list[str]:
        return list(point_columns(point).values())

    workload, varied = found.workload, bool(found.goal.min_capacity)
    facts = {
        "Network": f"{counted(workload.cns, 'CN')}, {counted(workload.connections, 'connection')}",
        "Goal": f"{found.goal.words}, in {found.tech.name}; "
        f"{counted(len(found.points), 'point')} priced",
    }
    for style, point in found.best.items():
        if style == "hard_wired" and found.points[0].lesson:
            continue
        name = f"Best {style.replace('_', '-')}"
        facts[name] = "none meets the goal"
        if point:
            build = found.command(point)
            if point.obstacle:
                build += f"  (too large to generate: {point.obstacle})"
            facts[name] = f"{point.description}: {point_words(point)}"
            facts[name] += f"; it takes {reticle_words(point)}" * (point.reticles > 1)
            facts |= {"  a lesson": lesson_words(point.lesson)} if point.lesson else {}
            facts[f"  to build {'the mesh' if point.chip else 'it'}"] = build
    facts |= crossover_facts(found.family, with_time=True)
    if found.ram_by_formula:
        facts["Goal"] += f"; {BY_FORMULA}"
    if cause := found.tech.lacks().get("energy"):
        facts["Left out"] = f"{' and '.join(found.tech.lacks())}: {cause}"
    print_facts(facts)

    shape_header = ["Fan-in", "Order", "Redundancy", "Vectors"]
    cost_header = list(point_columns(found.points[0]))
    checked = ["RTL clocks", "Logic mm²", "Yosys mm²", "Mismatches"] * bool(found.checks)
    print_table(
        ["Hardware", *shape_header * varied, *cost_header, *checked, ""],
        [
            [
                point.description,
                *shape_of(point) * varied,
                *costs(point),
                *_checks(found, point),
                "best" * (point in found.best.values()),
            ]
            for point in found.notable
        ],
        "Pareto front",
    )
    for point, check in found.checks.items():
        if "skipped" in check:
            print(f"Not fully checked: {point.description}: {check['skipped']}")
    if reused := sum(check.get("reused", False) for check in found.checks.values()):
        print(f"{reused} of {len(found.checks)} points were measured in an earlier run.")
    if found.by_share:
        print_table(
            ["Best mesh", "--share", *cost_header],
            [[p.description, f"{p.workload.share:,}", *costs(p)] for p in found.by_share],
            "With neighbouring CNs sharing their taps",
        )
    if found.by_capacity:
        print_table(
            ["Best mesh", *shape_header, *cost_header],
            [[p.description, *shape_of(p), *costs(p)] for p in found.by_capacity],
            "Against capacity (vectors that a CN holds under the HC rule at noise 0.1, estimated)",
        )


def _checks(found: "Exploration", point: "Price") -> list[str]:
    from codonmesh.model.support.words import figure

    if not found.checks:
        return []
    check = found.checks[point] | {"logic_mm2": point.logic_mm2}
    keys = ("simulated_clocks_per_cycle", "logic_mm2", "synthesized_logic_mm2")
    return [figure(check[key]) if key in check else "-" for key in keys] + [
        str(check.get("mismatches", "-"))
    ]
