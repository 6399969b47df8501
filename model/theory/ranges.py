"""The check on every argument of the theory's functions."""

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model.errors import InputError


def within(values: ArrayLike, name: str, least: float, most: float = np.inf) -> np.ndarray:
    """`values` as reals, refused unless all are from `least` to `most`."""
    array = np.asarray(values, np.float64)
    if (outside := array[~((array >= least) & (array <= most))]).size:
        allowed = f"at least {least:g}" if most == np.inf else f"{least:g} to {most:g}"
        raise InputError(f"{name} must be {allowed}, not {outside[0]:g}")
    return array
