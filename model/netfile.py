"""The network file: an `.npz` that `numpy.savez` can write (docs/reference/network-file.md)."""

import difflib
import re
from dataclasses import replace

import numpy as np

from codonmesh.model.errors import InputError, naming
from codonmesh.model.files import PathLike, check_replaceable, write_marked
from codonmesh.model.network import Level, Network
from codonmesh.model.support import limits
from codonmesh.model.support.arguments import checked_arguments
from codonmesh.model.support.arrays import npz_bytes, npz_mark, read_npz

FORMAT = 1
_KIND = "network"
# Room for the most table entries at 16 bits each, with their taps.
_FILE_BYTES = replace(limits.FILE_BYTES, most=5 << 30)
_NETWORK_KEYS = ("format", "inputs", "cycles")
_LEVEL_KEYS = ("taps", "tables", "bias", "winners", "pool", "preload")


@checked_arguments
def load_network(path: PathLike) -> Network:
    """Read and check a network file.

    Parameters
    ----------
    path
        An `.npz`, as `save_network` or `numpy.savez` writes it.
    """
    arrays = read_npz(path, _FILE_BYTES)
    with naming(path):
        return network_from_arrays(arrays)


@checked_arguments
def save_network(network: Network, path: PathLike) -> None:
    """Write a network file.

    Parameters
    ----------
    network
        A network with integer tables.
    path
        Where to write. Only a network file that codonmesh wrote is replaced.
    """
    write_marked(path, network_bytes(network), npz_mark(_KIND))


def network_bytes(network: Network) -> bytes:
    """The contents of a network's file."""
    network.require_integers()
    arrays = {"format": FORMAT, "inputs": network.inputs, "cycles": network.cycles}
    for number, level in enumerate(network.levels):
        arrays |= {f"{key}{number}": getattr(level, key) for key in _LEVEL_KEYS}
    return npz_bytes({**network.extras, **arrays}, _KIND)


def check_network_path(path: PathLike) -> None:
    """Refuse now, before long work, a path that `save_network` would refuse."""
    check_replaceable(path, npz_mark(_KIND))


def network_from_arrays(arrays: dict[str, np.ndarray]) -> Network:
    """The network that a file's arrays describe."""
    rest = dict(arrays)
    version = _scalar(rest, "format")
    if version != FORMAT:
        advice = "; it needs a newer codonmesh" if version > FORMAT else ""
        raise InputError(f"format is {version}, but this release reads format {FORMAT}{advice}")
    inputs, cycles = _scalar(rest, "inputs"), _scalar(rest, "cycles", 1)
    levels = [_level(rest, 0)]
    while f"taps{len(levels)}" in rest or f"tables{len(levels)}" in rest:
        limits.LEVELS.check(len(levels) + 1)
        levels.append(_level(rest, len(levels)))
    for key in rest:
        _check_extra(key, len(levels))
    network = Network(inputs, levels, cycles, rest)
    network.require_integers()
    return network


def _take(arrays: dict[str, np.ndarray], key: str) -> np.ndarray:
    if key not in arrays:
        raise InputError(f"the key {key} is missing, so this is not a whole network file")
    return arrays.pop(key)


def _scalar(arrays: dict[str, np.ndarray], key: str, default: int | None = None) -> int:
    if default is not None and key not in arrays:
        return default
    array = _take(arrays, key)
    if array.size != 1:
        raise InputError(f"{key} must be one whole number, not an array of shape {array.shape}")
    if array.dtype.kind not in "biuf" or not float(array.item()).is_integer():
        raise InputError(f"{key} must be a whole number, not {array.item()!r}")
    return int(array.item())


def _level(arrays: dict[str, np.ndarray], number: int) -> Level:
    preload = _scalar(arrays, f"preload{number}", 0)
    if preload not in (0, 1):
        raise InputError(f"preload{number} must be true or false, not {preload}")
    return Level(
        taps=_take(arrays, f"taps{number}"),
        tables=_take(arrays, f"tables{number}"),
        bias=arrays.pop(f"bias{number}", None),
        winners=_scalar(arrays, f"winners{number}", 0),
        pool=_scalar(arrays, f"pool{number}") if f"pool{number}" in arrays else None,
        preload=bool(preload),
    )


def _check_extra(key: str, levels: int) -> None:
    """Refuse a further key that is surely a slip: passing over it would change the results."""
    stem = re.sub(r"_?\d+$", "", key)
    if stem in _LEVEL_KEYS and key.removeprefix(stem).isdigit():
        raise InputError(f"the key {key} belongs to no level; the levels are 0 to {levels - 1}")
    if close := difflib.get_close_matches(stem.lower(), _LEVEL_KEYS + _NETWORK_KEYS, 1, 0.88):
        meant = close[0]
        spelling = f"{meant} and a level number" if meant in _LEVEL_KEYS else meant
        raise InputError(f"the key {key} is not known; did you mean {spelling}?")
