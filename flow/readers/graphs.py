"""Graphs as other tools write them: an edge list, or a Matrix Market file."""

import math
import re
from array import array
from collections import defaultdict
from itertools import count
from pathlib import Path

import numpy as np
from scipy import io, sparse

from codonmesh.flow.readers import cells
from codonmesh.flow.readers.containers import unpacked
from codonmesh.flow.readers.delimited import TextFile
from codonmesh.flow.readers.options import ReadOptions
from codonmesh.model.aoa.graph import ARCS, VERTICES, Graph, as_weights, make_graph
from codonmesh.model.dataset import class_indices, class_names, text_array
from codonmesh.model.errors import InputError, naming
from codonmesh.model.words import counted

_MARKET_MARK = b"%%matrixmarket"
_HEADERS = frozenset(
    {"source", "src", "from", "fromnodeid", "node1", "u", "donor", "start", "tail"}
)
# NetworkX writes each arc's attributes as a dictionary.
_WEIGHT_IN_BRACES = re.compile(r"'weight': (?:np\.\w+\()?([^,})]+)")


def read_graph(path: Path) -> tuple[Graph, list[str]]:
    """The graph, and its vertices' names in its order. Those that no arc reaches are its inputs."""
    with naming(path), unpacked(path) as plain:
        with plain.open("rb") as file:
            is_market = file.read(len(_MARKET_MARK)).lower() == _MARKET_MARK
        arcs, names = _market(plain) if is_market else _edge_list(plain)
        received = as_weights(arcs, "the matrix").T.tocsr()
        if not received.nnz:
            raise InputError("the graph has no arcs")
        is_input = (np.diff(received.indptr) == 0) & (received.sum(axis=0) > 0)
        inputs, neurons = np.flatnonzero(is_input), np.flatnonzero(~is_input)
        rows = received[neurons]
        graph = make_graph(rows[:, inputs], rows[:, neurons], np.ones((1, len(inputs))))
    return graph, [names[at] for at in (*inputs, *neurons)]


def _market(path: Path) -> tuple[sparse.coo_array, list[str]]:
    try:
        rows, columns, entries, *_ = io.mminfo(path)
        if rows != columns:
            raise InputError(f"a graph's matrix is square, not {rows:,} × {columns:,}")
        VERTICES.check(rows)
        ARCS.check(entries)
        return sparse.coo_array(io.mmread(path)), [str(at + 1) for at in range(rows)]
    except InputError:
        raise
    except (ValueError, OverflowError, RuntimeError) as error:
        raise InputError(f"this Matrix Market file is damaged ({error})") from None


def _edge_list(path: Path) -> tuple[sparse.coo_array, list[str]]:
    """Each line has a source, a target and perhaps a weight."""
    text = TextFile.open(path, ReadOptions())
    number: dict[str, int] = defaultdict(count().__next__)
    ends, weights = array("i"), array("d")
    for line, row in text.records():
        # Lines may mix tabs and spaces.
        row = row[0].split() if len(row) == 1 else row
        row = [cell.strip() for cell in row if cell.strip()]
        if not row or row[0].startswith("%") or (not weights and _is_header(row)):
            continue
        weights.append(_weight(row, line))
        ends.extend((number[row[0]], number[row[1]]))
        if len(weights) > ARCS.most:
            ARCS.check(len(weights))
    if not weights:
        raise InputError("the graph has no arcs")
    met = text_array(list(number))
    names = class_names(met)
    sources, targets = class_indices(met, names)[np.asarray(ends)].reshape(-1, 2).T
    return sparse.coo_array((weights, (sources, targets)), (len(names),) * 2), names.tolist()


def _is_header(row: list[str]) -> bool:
    weighted = len(row) == 3 and not (cells.is_number(row[2]) or row[2].startswith("{"))
    return weighted or (len(row) > 1 and cells.name_key(row[0]) in _HEADERS)


def _weight(row: list[str], line: int) -> float:
    if len(row) > 2 and row[2].startswith("{"):
        given = _WEIGHT_IN_BRACES.search(" ".join(row[2:]))
        row = [*row[:2], given[1] if given else "1"]
    if len(row) not in (2, 3):
        raise InputError(
            f"line {line} has {counted(len(row), 'cell')}; an edge list has a source, a target "
            "and perhaps a weight"
        )
    if len(row) == 2:
        return 1.0
    # No weight has marks between thousands, so a comma in one is a decimal mark.
    weight = cells.number(row[2].replace(",", "."), ".")
    if weight is None or not 0 <= weight < math.inf:
        raise InputError(f"line {line}: the weight {row[2][:60]!r} must be a number, at least 0")
    return weight
