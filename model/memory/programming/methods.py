"""The methods that set a level's tables from the vectors it must map, and the choice among them."""

import math

import numpy as np
from threadpoolctl import threadpool_limits

from codonmesh.model.errors import InputError
from codonmesh.model.hc import hc_level
from codonmesh.model.memory.programming import logistic, tap_search
from codonmesh.model.memory.programming.least_squares import TERMS, Solver, least_squares_level
from codonmesh.model.network import Level
from codonmesh.model.quantise import quantise_level

# Each does what the one before it does, and more; `hc` stands alone.
METHODS = ("hc", "least-squares", "logistic", "search")
QUICK_SECONDS = 20.0
_LEAST_NOISE = 0.01
# Most addresses of so wide a codon go unseen, and HC fills those better than least squares does.
_WIDE_ORDER = 10
# Past this many entries, tables are quantised as they are solved, if the method allows.
_MOST_HELD_ENTRIES = 1 << 26


def check_method(method: str) -> None:
    if method not in METHODS:
        raise InputError(f"the method must be one of {', '.join(METHODS)}, not {method!r}")


def most_vectors(method: str, codons: int, order: int) -> int:
    """The most vectors that this method can put into a CN within the limits of size."""
    return np.iinfo(np.int32).max if method == "hc" else TERMS.most // (codons << order)


def nominal_seconds(method: str, fan_in: int, codons: int, order: int, vectors: int) -> float:
    """About how long one CN takes. It reads no clock, so choices made by it are repeatable."""
    entries = codons << order
    solve = entries * (60 + 3 * vectors)
    refine = logistic.STEPS * (8 * logistic.PROBES * codons + 8 * entries)
    search = tap_search.ROUNDS * (2 * solve + entries * fan_in * (1 + vectors / 100))
    steps = {
        "hc": 4 * codons * vectors + 40 * entries,
        "least-squares": solve,
        "logistic": solve + refine,
        "search": solve + refine + search,
    }
    return steps[method] * 1e-9


def default_method(cns: int, fan_in: int, codons: int, order: int, vectors: int) -> str:
    """The best method that is quick enough for a job of this size."""
    for method in ("search", "logistic"):
        if cns * nominal_seconds(method, fan_in, codons, order, vectors) <= QUICK_SECONDS:
            return method
    return "least-squares" if order < _WIDE_ORDER else "hc"


def is_streamed(method: str, bits: int | None) -> bool:
    """Whether a level can be made without all its real-valued tables in memory at once."""
    return method == "least-squares" and bits is not None


def program_level(
    method: str,
    fields: np.ndarray,
    taps: np.ndarray,
    inputs: np.ndarray,
    targets: np.ndarray,
    *,
    noise: float,
    bits: int | None,
    rng: np.random.Generator,
    winners: int = 0,
    pool: int | None = None,
) -> Level:
    """A level that maps `inputs` with `noise` to `targets`. With `bits` None it is real-valued.

    Only `search` changes `taps`, and it keeps them within `fields`.
    """
    check_method(method)
    shape = (targets.shape[1], taps.shape[1], 1 << taps.shape[2])
    if bits and is_streamed(method, bits) and math.prod(shape) > _MOST_HELD_ENTRIES:
        outline = Level(taps, np.broadcast_to(np.float32(0), shape), None, winners, pool)
        solve = Solver(taps, inputs, targets, noise).solve
        with threadpool_limits(1):
            return quantise_level(outline, bits, inputs, max(noise, _LEAST_NOISE), solve=solve)
    if method == "hc":
        level = hc_level(taps, inputs, targets, winners=winners)
    else:
        # Products this small gain little from threads, and would round differently with them.
        with threadpool_limits(1):
            if method == "search":
                taps = tap_search.search_taps(fields, taps, inputs, targets, noise=noise)
            level = least_squares_level(taps, inputs, targets, noise=noise)
    if method in ("logistic", "search"):
        level = logistic.refine_level(level, inputs, targets, noise, rng)
    level = Level(level.taps, level.tables, level.bias, winners, pool)
    return level if bits is None else quantise_level(level, bits, inputs, max(noise, _LEAST_NOISE))
