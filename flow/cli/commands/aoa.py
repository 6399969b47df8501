"""`codonmesh aoa`: the indices of a graph, and its adaptation."""

from pathlib import Path
from typing import Annotated, Any

import typer

from codonmesh.flow.cli.options.groups import under
from codonmesh.flow.console import Json, print_facts, print_json, print_table
from codonmesh.model.errors import InputError
from codonmesh.model.support.words import counted

_MOST_LISTED = 20
_adapting, _competing = under("Adaptation"), under("Competition")
_for_network, _to_chip = under("For a network file"), under("To make a network")


def command(
    graph: Annotated[
        Path,
        typer.Argument(
            metavar="GRAPH",
            help="An .npz with B (neurons, inputs), C (neurons, neurons) and F (one pattern, "
            "or one per row); an edge list; a Matrix Market, GML, GraphML, GEXF or Pajek file; "
            "or a network file.",
        ),
    ],
    steps: Annotated[
        int, _adapting(metavar="N", help="The most steps to adapt. 0 only analyses.")
    ] = 1000,
    rule: Annotated[
        str | None,
        _adapting(
            metavar="NAME",
            help="relative (default; scale-free), paper (eq 21 with η and σ scaled to the graph) "
            "or printed (eq 21 as it stands).",
        ),
    ] = None,
    eta: Annotated[
        float | None, _adapting(metavar="X", help="The rate η. Default: 0.1, 0.3 or 1, by rule.")
    ] = None,
    sigma: Annotated[
        float | None,
        _adapting(metavar="X", help="The decay σ of eq 22. Default: 0.25, or 1 if printed."),
    ] = None,
    sigma_negative: Annotated[
        float | None,
        _adapting(metavar="X", help="σ for the arcs that are losing. Default: --sigma."),
    ] = None,
    zones: Annotated[
        str | None,
        _competing(
            metavar="NAME",
            help="Which arcs compete: row, bc, block, like or given. Default: the file's zones, "
            "or else its blocks, or else bc.",
        ),
    ] = None,
    groups: Annotated[
        int | None, _competing(metavar="N", help="Zones per neuron, for --zones like. Default: 2.")
    ] = None,
    keep: Annotated[
        int | None,
        _competing(metavar="N", help="Stop a zone's contest at this many arcs. Default: 1."),
    ] = None,
    pattern: Annotated[
        int, typer.Option(metavar="N", help="The row of F to print indices for.")
    ] = 0,
    inputs: Annotated[
        str | None,
        _to_chip(
            help="Examples for --network, as `eval` takes them. A network file's entropies are "
            "measured on them too.",
            metavar="INPUTS",
        ),
    ] = None,
    targets: Annotated[
        Path | None,
        _to_chip(
            metavar="FILE",
            help="A .npy with each neuron's bit for each of --inputs. Default: the weighted "
            "majority of its donors, or what it did in a network file.",
        ),
    ] = None,
    network: Annotated[
        Path | None,
        _to_chip(metavar="FILE", help="Write the adapted graph as a network, for verilog and sim."),
    ] = None,
    remove: Annotated[
        int | None,
        _for_network("--prune", metavar="N", help="Remove this many of its least needed CNs."),
    ] = None,
    pruned: Annotated[
        Path | None, _for_network(metavar="FILE", help="The file for the pruned network.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Save the adapted graph (.npz)."),
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Plot the run and both graphs (.png, .svg or .pdf)."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Rank a graph's vertices and thin its arcs, by Wells's Akuzawa-Ohnishi Analysis.

    Arcs into a neuron compete within zones. Equations are numbered as in his paper.
    """
    from codonmesh.flow.papers.aoa_study import study
    from codonmesh.model.aoa.rules import Rule

    if not steps and {rule, eta, sigma, sigma_negative, zones, groups, keep} != {None}:
        raise InputError("--steps 0 only analyses, so options of the adaptation do not apply")
    summary = study(
        graph,
        steps=steps,
        rule=Rule("relative" if rule is None else rule, eta, sigma, sigma_negative),
        zones=zones,
        groups=groups,
        keep=1 if keep is None else keep,
        pattern=pattern,
        inputs=inputs,
        remove=remove,
        pruned=pruned,
        output=output,
        plot=plot,
        network=network,
        targets=targets,
    ).summary()
    if as_json:
        print_json(summary)
        return
    facts = _facts(summary, steps)
    written = {"adapted graph": output, "network": network, "pruned network": pruned, "plot": plot}
    print_facts(facts | {name: str(path) for name, path in written.items() if path})
    columns = {"before": summary["first"], "after": summary} if steps else {"value": summary}
    figures = [_figures(each) for each in columns.values()]
    rows = ([name, *(each[name] for each in figures)] for name in figures[0])
    print_table(["", *columns], rows)
    _print_indices(summary, columns)


def _facts(summary: dict[str, Any], steps: int) -> dict[str, str]:
    facts = {"graph": "inputs: {inputs:,}, neurons: {neurons:,}".format(**summary)}
    if summary["patterns"] > 1:
        facts["indices"] = "under pattern {pattern}, of {patterns:,}".format(**summary)
    if summary["converged"]:
        facts["adaptation"] = f"converged in {counted(summary['steps'], 'step')}"
    elif summary["steps"] < steps:
        facts["adaptation"] = f"diverged after {counted(summary['steps'], 'step')}; lower --eta"
    elif steps:
        facts["adaptation"] = (
            f"did not converge in {counted(steps, 'step')}; "
            f"arcs still move by {summary['swing']:.2g}"
        )
    if steps:
        facts["inhibited arcs"] = f"{summary['inhibited_arcs']:,} (rose, then fell)"
    if wired := summary.get("network"):
        facts["tables"] = f"learned {wired['taught']}, from {counted(wired['examples'], 'example')}"
        facts["on those"] = "{right:.2%} of bits right, {exact:.1%} of outputs exact".format(
            **wired
        )
    if len(summary.get("ranking", ())):
        facts["least needed CNs"] = ", ".join(map(str, summary["ranking"][:10]))
    return facts


def _figures(summary: dict[str, Any]) -> dict[str, str]:
    reals = {
        "λ = Q": summary["lambda"],
        **{f"  fraction of {part}": value for part, value in summary["split"].items()},
        "capacity, bits": summary["capacity_bits"],
        "λ without the virtual vertex": summary["lambda_eq12"],
        "entropy index α": summary["alpha"],
    }
    sets = {"core neurons": "core", "relay neurons": "relays", "interneurons": "interneurons"}
    return {
        **{name: f"{value:#.7g}" for name, value in reals.items()},
        "arcs": f"{summary['arcs']:,}",
        **{name: f"{len(summary[key]):,}" for name, key in sets.items()},
    }


def _print_indices(summary: dict[str, Any], columns: dict[str, dict[str, Any]]) -> None:
    inputs, r = summary["inputs"], summary["r"]
    listed = sorted((-r[:-1]).argsort(kind="stable")[:_MOST_LISTED])
    names = {at: f"input {at}" if at < inputs else f"neuron {at - inputs}" for at in listed}
    if "vertices" in summary:
        names = {at: f"{name.split()[0]} {summary['vertices'][at]!r}" for at, name in names.items()}
    rows = (
        [name, *(f"{each['r'][at]:.6f}" for each in columns.values())]
        for at, name in {**names, -1: "virtual"}.items()
    )
    cut = f" (the {_MOST_LISTED} largest; --json has all)" if len(r) > _MOST_LISTED + 1 else ""
    print_table(["", *columns], rows, f"Index r of each vertex{cut}")
