"""`codonmesh reproduce wells`: which of the paper's five findings hold."""

from typing import Annotated

import typer

from codonmesh.flow.console import Json, print_json, print_table

_FINDINGS = ("Stability", "Capacity index", "Fewer pathways", "Time course", "Dynamic links")


def command(
    graphs: Annotated[int, typer.Option(help="How many random graphs to adapt.")] = 100,
    seed: Annotated[int, typer.Option(help="Chooses the graphs.")] = 0,
    as_json: Json = False,
) -> None:
    """Try the five findings of Wells (2003) on random graphs, and say which hold."""
    from codonmesh.flow.papers.wells import RULES, reproduce

    found = reproduce(graphs, seed)
    if as_json:
        print_json(found.summary())
        return
    print(
        f"Random graphs: {graphs:,}, each with 3-6 inputs, 6-12 neurons and three patterns.\n"
        "A claim holds if it is true of at least 90% of them, and fails at 10% or less."
    )
    rows = []
    for number, title in enumerate(_FINDINGS, 1):
        rows.append([f"{number}. {title}", *(found.verdict(number, rule) for rule in RULES)])
        rows += [
            [f"   {claim.wording}", *(f"{claim.fractions[rule]:.0%}" for rule in RULES)]
            for claim in found.claims
            if claim.finding == number
        ]
    print_table(["Wells's finding", *(f"{rule} rule" for rule in RULES)], rows)
