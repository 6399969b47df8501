"""What the fits of the period and of the energy have in common."""

import re
from collections import defaultdict

import numpy as np
from scipy.optimize import least_squares

from calibration.pdk import TECHNOLOGIES
from codonmesh.hdl.mesh.instances import instance_paths

# What a weight leans to where the designs say little, and how strongly.
GUESS, PULL = 1.0, 0.015


def block_of(name, priced):
    """The block of the netlist that has the logic or the memory of this name."""
    if not priced.chip:
        return ""
    blocks = {"host": "", "row": "row", "pn": "row/tile", "router": "row/tile/router"}
    if name in blocks:
        return blocks[name]
    tile = "row/tile/" * (name not in priced.chip.host_memories)
    return tile + re.sub(r"\d", "", instance_paths(priced.chip, name)[0])


def is_in(block, wanted, priced):
    """A memory's flip-flops may be a module within it."""
    is_memory = any(wanted == block_of(item.name, priced) for item in priced.memories)
    return block == wanted or (is_memory and block.startswith(wanted + "/"))


class Fit:
    """Weights of at least 0 by kind and term, and technologies' scales whose product is 1."""

    def __init__(self, is_scaled=True):
        self._columns, self._rows, self._is_scaled = {}, [], is_scaled

    def row(self, kind_and_terms, unit, tech):
        """Add a sum of weighted terms, in this `unit`."""
        counts = defaultdict(float)
        for kind, terms in kind_and_terms:
            for term, count in terms.items():
                counts[self._columns.setdefault((kind, term), len(self._columns))] += unit * count
        self._rows.append((counts, TECHNOLOGIES.index(tech.name)))

    def solve(self, errors):
        """`errors` gives the relative errors, from the values of all rows."""
        matrix = np.zeros((len(self._rows), len(self._columns)))
        for row, (counts, _) in zip(matrix, self._rows, strict=True):
            row[list(counts)] = list(counts.values())
        techs, count = [tech for _, tech in self._rows], len(self._columns)

        def scales(found):
            return np.exp((found[count:] - found[count:].mean()) * self._is_scaled)

        def residuals(found):
            leash = PULL * (found - GUESS)
            return np.concatenate([errors(matrix @ found[:count] * scales(found)[techs]), leash])

        start = np.full(count + len(TECHNOLOGIES), GUESS)
        found = least_squares(residuals, start, bounds=(0, np.inf)).x
        weights = defaultdict(dict)
        for (kind, term), weight in zip(self._columns, found.round(4).tolist(), strict=False):
            weights[kind][term] = weight
        return weights, scales(found)
