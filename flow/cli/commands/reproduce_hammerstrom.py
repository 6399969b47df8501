"""`codonmesh reproduce hammerstrom`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from codonmesh.flow.console import Json, print_json


def command(
    output: Annotated[Path, Option("-o", "--output", help="Folder for the plots.")] = Path(
        "out/hammerstrom"
    ),
    trials: Annotated[
        int, Option(min=1, max=1000, help="Effort of the simulations; time grows in step.")
    ] = 6,
    seed: Annotated[int, Option(min=0, help="Seed of the vectors, taps and probes.")] = 0,
    json: Json = False,
) -> None:
    """Tables I, II and III and the cube law of Hammerstrom (1988), beside the printed values."""
    from codonmesh.flow.papers.hammerstrom import reproduce
    from codonmesh.flow.papers.hammerstrom_report import plot_paths, print_reproduction, save_plots

    plot_paths(output)
    found = reproduce(seed, trials)
    plots = save_plots(found, output)
    if json:
        print_json(found.summary | asdict(found) | {"plots": plots})
        return
    print_reproduction(found)
    print(f"\nPlots are in {output}: {', '.join(path.name for path in plots)}")
