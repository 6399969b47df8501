"""Differentiable weightless networks (DWN): layers of LUTs, whose last one's ones are counted."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model.encoding.encoder import BitRule, Encoder
from codonmesh.model.errors import InputError
from codonmesh.model.importing.encoding import (
    encoder_of_numbers,
    imported_classes,
    single_precision_cuts,
    value_beyond,
)
from codonmesh.model.metadata import to_extras
from codonmesh.model.network import Level, Network
from codonmesh.model.support import limits
from codonmesh.model.support.arguments import checked_arguments
from codonmesh.model.support.words import counted, listed
from codonmesh.model.tasks.classes import Classes

_TABLES, _FIXED, _LEARNED = "luts", "mapping", "mapping.weights"
# A layer with learned wiring has this too. It looks like wiring, but only counts upward.
_UNUSED = "_LUTLayer__dummy_mapping"


@checked_arguments
def from_dwn(
    state: Mapping[str, Any],
    thresholds: ArrayLike | None,
    classes: int | Iterable[object],
    *,
    inputs: int | None = None,
) -> Network:
    """The network that answers exactly as a DWN does. Its input bits are the DWN's, in order.

    That holds only if the last layer gives bits. With `ste=False` that layer gives real values,
    which a `state_dict` does not show, and the network then counts only which are above 0.

    Parameters
    ----------
    state
        The model's `state_dict`, of arrays or tensors.
    thresholds
        Its thermometer's, (features, bits), or None for a model that is given bits.
    classes
        Their number, or their names.
    inputs
        Without `thresholds`: the number of input bits, which fixed wiring does not show.
    """
    layers = _layer_names(state)
    if inputs is not None and thresholds is not None:
        raise InputError("`inputs` does not apply with `thresholds`, which give their number")
    encoder, below = None, None if inputs is None else limits.INPUTS.whole(inputs, "`inputs`")
    if thresholds is not None:
        encoder, below = _thermometer(thresholds)
    levels: list[Level] = []
    starts = [0]
    for layer in layers:
        lit = _tables(state, layer)
        pins, below = _wiring(state, layer, lit, below)
        # DWN's first pin is an address's lowest bit, and a codon's first tap its highest.
        taps = (starts[-1] + pins[:, None, ::-1]).astype(np.int32)
        starts.append(starts[-1] + (encoder.inputs if encoder and not levels else below))
        levels.append(Level(taps, lit[:, None].astype(np.int8) - 1))
        below = len(lit)
    names = _names(classes, levels[-1].cns)
    counted_bits = starts[-1] + np.arange(levels[-1].cns, dtype=np.int32).reshape(len(names), -1, 1)
    ones = np.tile(np.arange(2, dtype=np.int8), counted_bits.shape)
    levels.append(Level(counted_bits, ones, winners=1))
    return Network(starts[1], levels, extras=to_extras(encoder=encoder, task=Classes(names)))


def _layer_names(state: Mapping[str, Any]) -> list[str]:
    """What each layer's keys start with, such as "0.", from the first layer to the last."""
    keys = list(map(str, state))
    layers = [key.removesuffix(_TABLES) for key in keys if key.split(".")[-1] == _TABLES]
    if not layers:
        advice = '; give the checkpoint\'s ["state_dict"]' * ("state_dict" in keys)
        raise InputError(f"`state` has no key such as 0.luts, only [{listed(keys, 6)}]{advice}")
    known = {layer + part for layer in layers for part in (_TABLES, _FIXED, _LEARNED, _UNUSED)}
    if others := [key for key in keys if key not in known]:
        raise InputError(f"only LUT layers can be imported, but `state` has {listed(others, 3)}")
    if len({re.sub(r"\d+", "", layer) for layer in layers}) == 1:
        layers.sort(key=lambda layer: list(map(int, re.findall(r"\d+", layer))))
    return layers


def _numbers(values: Any, name: str) -> np.ndarray:
    try:
        array = np.asarray(values)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{name} cannot be read as an array: {error}") from None
    if array.dtype.kind not in "biuf" or not array.size or not np.isfinite(array).all():
        raise InputError(f"{name} must hold numbers, all of them finite")
    return array


def _thermometer(thresholds: ArrayLike) -> tuple[Encoder, int]:
    """The encoder, and how many of its bits are the DWN's.

    A feature's bits lie side by side. A gap is above no threshold, as NaN is in PyTorch.
    """
    given = _numbers(thresholds, "`thresholds`")
    if given.ndim < 2:
        raise InputError(
            f"`thresholds` must have shape (features, bits), not {given.shape}; "
            "if all features have the same ones, repeat them for each"
        )
    limits.INPUTS.check(given.size, "`thresholds`")
    cuts = given.reshape(-1, given.shape[-1]).astype(np.float64)
    if given.dtype == np.float32:
        cuts = single_precision_cuts(cuts)
    bits = np.arange(cuts.size)
    if cuts.shape[1] == 1 and ((cuts < 0) | (cuts >= 1)).any():
        # Rows of 0 and 1 are taken for input bits if there are as many. A spare bit prevents that.
        bits = np.append(bits, bits[-1])
    rule, fill = np.full(len(bits), BitRule.ABOVE), value_beyond(cuts.min(axis=1), -1)
    return encoder_of_numbers(bits // cuts.shape[1], rule, cuts.ravel()[bits], fill), cuts.size


def _tables(state: Mapping[str, Any], layer: str) -> np.ndarray:
    """Where each LUT gives 1, (LUTs, 2^order)."""
    entries = _numbers(state[layer + _TABLES], layer + _TABLES)
    if entries.ndim != 2 or entries.shape[1] < 2 or entries.shape[1].bit_count() != 1:
        raise InputError(f"{layer}{_TABLES} must have shape (LUTs, 2^pins), not {entries.shape}")
    limits.ORDER.check(entries.shape[1].bit_length() - 1, layer + _TABLES)
    return entries > 0


def _wiring(
    state: Mapping[str, Any], layer: str, tables: np.ndarray, below: int | None
) -> tuple[np.ndarray, int]:
    """The bit that each pin reads, (LUTs, order), and how many there are `below` the layer."""
    luts, order = len(tables), tables.shape[1].bit_length() - 1
    if (key := layer + _LEARNED) in state:
        scores = _numbers(state[key], key)
        if scores.ndim != 2 or scores.shape[1] != luts * order:
            raise InputError(f"{key} must have shape (bits, {luts * order}), not {scores.shape}")
        if below not in (None, len(scores)):
            raise InputError(
                f"{key} chooses among {counted(len(scores), 'bit')}, but `thresholds` or the "
                f"layer before it gives {below:,}"
            )
        return scores.argmax(axis=0).reshape(luts, order), len(scores)
    if (key := layer + _FIXED) not in state:
        raise InputError(f"`state` has neither {key} nor {layer}{_LEARNED}, so no wiring")
    pins = _numbers(state[key], key)
    if pins.shape != (luts, order) or (pins % 1).any() or pins.min() < 0:
        raise InputError(f"{key} must hold the numbers of bits, in shape {(luts, order)}")
    if below is None:
        limits.INPUTS.check(below := int(pins.max()) + 1, key)
    if pins.max() >= below:
        raise InputError(
            f"{key} reads bit {int(pins.max()):,}, but `thresholds` or the layer before it gives "
            f"only {counted(below, 'bit')}"
        )
    return pins.astype(np.int64), below


def _names(classes: int | Iterable[object], luts: int) -> np.ndarray:
    if isinstance(classes, str) or not np.iterable(classes):
        classes = range(limits.Limit("the number of classes", luts).whole(classes, "`classes`"))
    names = imported_classes(limits.as_list(classes, "`classes`"))
    if luts % len(names):
        raise InputError(
            f"the last layer's {counted(luts, 'LUT')} cannot be cut into {len(names):,} equal "
            "runs, one for each class"
        )
    return names
