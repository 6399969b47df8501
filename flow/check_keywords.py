"""The keywords that `check_rtl` and `simulate` share."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from codonmesh.flow.readers.keywords import ReadKeywords
from codonmesh.model.files import PathLike


class SimulationKeywords(TypedDict, total=False):
    """What to simulate, how, and what to keep of the run."""

    only: Annotated[range | None, "Run only these vectors, which keep their numbers."]
    rtl: Annotated[
        PathLike | None,
        "The folder of an export, to check as it is on disk. Another `network` than its own is\n"
        "loaded into its mesh.",
    ]
    models: Annotated[
        PathLike | Sequence[PathLike],
        "With `rtl`: further Verilog files, or folders of them, such as a RAM macro's model.\n"
        "Without them, an export for a technology is simulated with its own stand-ins.",
    ]
    output: Annotated[PathLike | None, "An `.npz` for the RTL's bits, sums and cycles."]
    vcd: Annotated[
        PathLike | None, "A file for waveforms after the load. A `.gtkw` layout goes beside it."
    ]
    watch: Annotated[PathLike | None, "An `.html` file for a page that plays some vectors back."]
    simulator: Annotated[str | None, '"builtin" (the default), "verilator" or "icarus".']
    pauses: Annotated[
        float, "The fraction of clocks in which the host idles or stalls. Default: 0."
    ]
    seed: Annotated[int, "Chooses the pauses, and any vectors that are made up. Default: 0."]
    jobs: Annotated[int | None, "Simulators to run at once. Default: one per core."]
    scheduler: Annotated[str | None, "The address of a Dask cluster that runs parts of a long run."]


class CheckKeywords(SimulationKeywords, ReadKeywords, total=False):
    """Those, and how to read the inputs."""
