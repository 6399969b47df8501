import re
import shlex
from pathlib import Path
from typing import Any

import typer

from codonmesh.flow.cli.options.chip import (
    CHIP_OPTIONS,
    SHAPE_OPTIONS,
    Net,
    take_hardware,
    take_source,
)
from codonmesh.flow.cli.options.groups import headed, option, with_options
from codonmesh.flow.cli.options.training import CSV_OPTIONS
from codonmesh.flow.console import Json, print_facts, print_json
from codonmesh.model.errors import InputError

SIM_OPTIONS = {
    "rtl": option(Path, "Check an earlier export as it is on disk.", "DIR"),
    "models": option(
        list[Path], "With --rtl: a macro's Verilog model, or a folder of them. Repeatable.", "FILE"
    ),
    "output": option(Path, "An .npz for the RTL's results.", "FILE", "--output", "-o"),
    "watch": option(Path, "Write a page that plays the RTL's run back.", "FILE.html"),
    "vcd": option(Path, "Write waveforms, with a GTKWave layout. --only keeps them short.", "FILE"),
    **headed(
        "Vectors",
        {
            "inputs": option(
                str,
                "A .npy of bits, or data as for `eval`. Default: vectors that cover the tables.",
                "INPUTS",
            ),
            "vectors": option(
                int, "Without --inputs: how many. Default: about 2 seconds' worth, at least 4.", "N"
            ),
            "only": option(
                str, "Run only this vector, or this run of them, counted from 0.", "N|N-M"
            ),
        },
    ),
    **headed(
        "The simulator",
        {
            "simulator": option(str, "builtin (default), verilator or icarus.", "NAME"),
            "pauses": option(
                float, "The fraction of clocks in which the host idles or stalls.", "FRACTION"
            ),
            "jobs": option(int, "Simulators to run at once. Default: one per core.", "N"),
            "scheduler": option(str, "Divide a long run over this Dask cluster.", "ADDRESS"),
        },
    ),
}
_WRITTEN = {"watch": "Page", "vcd": "Waveforms"}
_NOT_REPLAYED = ("output", "watch", "vcd", "jobs", "scheduler")


@with_options(SIM_OPTIONS, SHAPE_OPTIONS, CHIP_OPTIONS, CSV_OPTIONS)
def command(net: Net = None, json: Json = False, **options: Any) -> None:
    """Run the Verilog and compare its bits, sums and number of updates with the model.

    A mismatch is traced to its first network update, level, CN and PN. The exit status is 1.
    """
    given = dict(options)
    named = net is not None or options.keys() & SHAPE_OPTIONS.keys() - {"seed"}
    source, hardware = take_source(net, options), take_hardware(options)
    if "only" in options:
        options["only"] = _run_of_vectors(options["only"])
    from codonmesh.flow.check import check_rtl
    from codonmesh.sim.simulation import simulation_facts

    exported = "rtl" in options and not named
    summary = check_rtl(None if exported else source, hardware, **options).summary()
    summary["replay"] = _replay(net, given, summary) if summary["mismatches"] else None
    if json:
        print_json(summary)
    else:
        written = {name: str(given[key]) for key, name in _WRITTEN.items() if key in given}
        print_facts(simulation_facts(summary) | _details(summary) | written)
    if summary["mismatches"]:
        raise typer.Exit(1)


def _run_of_vectors(text: str) -> range:
    found = re.fullmatch(r"\s*(\d{1,12})\s*(?:-\s*(\d{1,12})\s*)?", text)
    if not found:
        raise InputError(f"--only must be like 7 or 4-7, not {text!r}")
    return range(int(found[1]), int(found[2] or found[1]) + 1)


def _replay(net: Path | None, given: dict[str, Any], summary: dict[str, Any]) -> str:
    """The command that shows the first fault again, on as few vectors as will do."""
    kept = {name: value for name, value in given.items() if name not in _NOT_REPLAYED}
    if mismatch := summary["first_mismatch"]:
        kept["only"] = "-".join(map(str, sorted({mismatch["replay_from"], mismatch["vector"]})))
    words = ["codonmesh", "sim"]
    if net is not None:
        words.append(f"./{net}" if str(net).startswith("-") else str(net))
    for name, values in kept.items():
        flag = name.replace("_", "-")
        if name in ("mesh", "dead"):
            pairs, between = ([values], "x") if name == "mesh" else (values, ",")
            values = [between.join(map(str, pair)) for pair in pairs]
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, bool):
                words.append(f"--{flag}" if value else f"--no-{flag}")
            else:
                words += [f"--{flag}", str(value)]
    return shlex.join(words)


def _details(summary: dict[str, Any]) -> dict[str, str]:
    if summary["replay"]:
        return {"Replay": summary["replay"]}
    facts = {}
    if load := summary["load"]:
        pns = " and ".join(f"{x},{y}" for x, y in load["proved_pns"])
        direct = f"straight into the memories, and checked against the port on PNs {pns}"
        facts["Loaded"] = f"{load['words']:,} words, {direct if pns else 'through the port'}"
    if phases := summary["phases"]:
        facts["Spent on"] = ", ".join(f"{name} {fraction:.1%}" for name, fraction in phases.items())
    if traffic := summary["traffic"]:
        facts["Traffic"] = (
            f"{traffic['word_hops']:,} word hops, as predicted; "
            f"sending only changes saves {traffic['saving']:.1%}"
        )
    facts["Time"] = "{build_seconds:.1f} s to build, {run_seconds:.1f} s to run".format(**summary)
    if phases and summary["simulator"] == "builtin" and not summary["one_pass"]:
        facts["Time"] += " in CXXRTL, which some edits to the Verilog need"
    return facts | ({"Advice": summary["advice"]} if summary["advice"] else {})
