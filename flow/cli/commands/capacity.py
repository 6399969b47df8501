"""`codonmesh capacity`: the vectors that one CN, or a whole memory, holds."""

from dataclasses import asdict
from typing import Annotated

from typer import Option

from codonmesh.flow.cli.options.groups import under
from codonmesh.flow.console import Json, print_facts, print_json
from codonmesh.model.errors import InputError
from codonmesh.model.shape import Shape
from codonmesh.model.support.words import counted

_network, _noise = under("The network"), under("Noise and faults")


def command(
    fan_in: Annotated[int, _network(metavar="N", help="Bits that a CN may tap.")] = 256,
    order: Annotated[int, _network(metavar="N", help="Taps per codon.")] = Shape.order,
    redundancy: Annotated[
        int, _network(metavar="N", help="Codons that tap each bit.")
    ] = Shape.redundancy,
    noise: Annotated[
        float, _noise(metavar="FRACTION", help="Chance that a probe's bit is flipped.")
    ] = 0.1,
    method: Annotated[
        str,
        _network(metavar="NAME", help="hc (the paper's rule), least-squares, logistic or search."),
    ] = "hc",
    bits: Annotated[int, _network(metavar="N", help="Bits per table entry.")] = Shape.bits,
    cns: Annotated[
        int | None,
        _network(metavar="N", help="Measure a recurrent memory of this many CNs, not one CN."),
    ] = None,
    output_noise: Annotated[
        float | None,
        _noise(
            metavar="FRACTION",
            help="Output noise allowed, 0 to 1. Default: the noise, or 0.01 with --cns.",
        ),
    ] = None,
    fault: Annotated[
        str | None,
        _noise(
            metavar="NAME",
            help="deleted-connections or stuck-connections; with --cns also deleted-cns "
            "or stuck-cns.",
        ),
    ] = None,
    struck: Annotated[
        float | None, _noise(metavar="FRACTION", help="Fraction that --fault strikes, 0 to 1.")
    ] = None,
    share: Annotated[
        float | None,
        _network(
            metavar="N",
            help="CNs that share their taps. Default: 1. With --fault, a value up to 1 may "
            "stand for --struck.",
        ),
    ] = None,
    trials: Annotated[
        int | None,
        Option(metavar="N", help="CNs or networks to average. Default: as many as is quick."),
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Seed of the vectors, taps and probes.")] = 0,
    json: Json = False,
) -> None:
    """Find how many random vectors a CN holds: the paper's bound beside a simulation.

    A CN is full when its output is as noisy as its input. The simulation programs integer tables
    and probes them with fresh noise.
    """
    from codonmesh.model.capacity import cn_capacity, memory_capacity
    from codonmesh.model.faults import Fault

    if fault is not None and struck is None and share is not None and share <= 1:
        struck, share = share, None
    is_whole = share is None or share.is_integer()
    if (fault is None) != (struck is None) or not is_whole:
        raise InputError(
            "--fault and --struck go together, as in --fault stuck-connections --struck 0.1; "
            "--share is a whole number of CNs"
        )
    if cns == 0:
        raise InputError("--cns must be at least 2; leave it out to measure one CN")
    shape = Shape(
        cns or 0,
        fan_in,
        order,
        redundancy,
        bits,
        seed=seed,
        share=1 if share is None else int(share),
    )
    measure = cn_capacity if cns is None else memory_capacity
    found = measure(
        shape,
        noise,
        method=method,
        output_noise=output_noise,
        fault=None if fault is None or struck is None else Fault(fault, struck),
        trials=trials,
    )
    if json:
        print_json(asdict(found) | {"method": method, "codons": shape.codons, "share": shape.share})
        return
    subject, unit = ("one CN", "CNs") if cns is None else (f"{shape.cns:,} CNs", "networks")
    if cns is None and shape.share > 1:
        unit = "groups"
    shared = f", taps shared by {shape.share:,}" if shape.share > 1 else ""
    broken = f", {100 * struck:g}% {fault}" if struck else ""
    error = f"{found.uncertainty:,.{0 if found.uncertainty >= 2 else 1}f}"
    print_facts(
        {
            "Network": f"{subject}, fan-in {fan_in:,}, "
            f"{counted(shape.codons, 'codon')} of order {order}, "
            f"{bits}-bit tables{shared}{broken}",
            "Noise": f"{noise:g} in, at most {found.output_noise:g} out",
            "Bound": f"{counted(found.bound, 'vector')} (the paper's analysis of one sound CN)",
            "Simulated": f"{found.simulated:,} ± {error} vectors "
            f"({method}; standard error over {found.trials} {unit})",
        }
    )
