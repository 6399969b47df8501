"""Graphs as other tools write them: an edge list, Matrix Market, or what NetworkX reads."""

import math
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, count, islice
from pathlib import Path

import numpy as np
from scipy import io, sparse

from codonmesh.flow.readers import cells
from codonmesh.flow.readers.delimited import TextFile
from codonmesh.flow.readers.opening import damaged, library, unpacked
from codonmesh.flow.readers.options import ReadOptions
from codonmesh.model.aoa.graph import ARCS, VERTICES, Graph, as_weights, make_graph
from codonmesh.model.dataset import class_indices, class_names, text_array
from codonmesh.model.errors import InputError, naming
from codonmesh.model.support.words import counted

_MARKET_MARK = b"%%matrixmarket"
# Each kind's name, NetworkX's reader, and its keywords.
_KINDS: dict[str, tuple[str, str, dict[str, None]]] = {
    ".gml": ("GML", "read_gml", {"label": None}),
    ".graphml": ("GraphML", "read_graphml", {}),
    ".gexf": ("GEXF", "read_gexf", {}),
    ".net": ("Pajek", "read_pajek", {}),
}
_HEAD_ROWS = 20
_ENDS = {
    "source": "target",
    "src": "dst",
    "from": "to",
    "fromnodeid": "tonodeid",
    "pre": "post",
    "donor": "receptor",
    "node1": "node2",
}
_WEIGHTS = ("weight", "weights", "w", "value", "count", "strength")
# NetworkX writes each arc's attributes as a dictionary.
_WEIGHT_IN_BRACES = re.compile(r"'weight': (?:np\.\w+\()?([^,})]+)")


def read_graph(path: Path) -> tuple[Graph, list[str]]:
    """The graph, and its vertices' names in its order. Those that no arc reaches are its inputs."""
    with naming(path), unpacked(path) as plain:
        with plain.open("rb") as file:
            is_market = file.read(len(_MARKET_MARK)).lower() == _MARKET_MARK
        read = _market if is_market else _drawn if plain.suffix.lower() in _KINDS else _edge_list
        arcs, names = read(plain)
        received = as_weights(arcs, "the matrix").T.tocsr()
        if not received.nnz:
            raise InputError("the graph has no arcs")
        is_input = (np.diff(received.indptr) == 0) & (received.sum(axis=0) > 0)
        inputs, neurons = np.flatnonzero(is_input), np.flatnonzero(~is_input)
        rows = received[neurons]
        graph = make_graph(rows[:, inputs], rows[:, neurons], np.ones((1, len(inputs))))
    return graph, [names[at] for at in (*inputs, *neurons)]


def _market(path: Path) -> tuple[sparse.coo_array, list[str]]:
    with damaged("a Matrix Market file"):
        rows, columns, entries, *_ = io.mminfo(path)
        if rows != columns:
            raise InputError(f"a graph's matrix is square, not {rows:,} × {columns:,}")
        VERTICES.check(rows)
        ARCS.check(entries)
        return sparse.coo_array(io.mmread(path)), [str(at + 1) for at in range(rows)]


def _drawn(path: Path) -> tuple[sparse.coo_array, list[str]]:
    """A graph from a drawing tool. An edge with no direction is both arcs."""
    kind, reader, keywords = _KINDS[path.suffix.lower()]
    networkx = library("networkx", kind, "graphs")
    with damaged(kind):
        graph = getattr(networkx, reader)(path, **keywords)
        if not graph.number_of_edges():
            raise InputError("the graph has no arcs")
        VERTICES.check(len(graph))
        ARCS.check(graph.number_of_edges())
        keys = {key for *_, attributes in graph.edges(data=True) for key in attributes}
        weight = next((key for name in _WEIGHTS for key in keys if key.lower() == name), None)
        arcs = networkx.to_scipy_sparse_array(graph, weight=weight, dtype=float, format="coo")
    labels = [str(attributes.get("label", node)) for node, attributes in graph.nodes(data=True)]
    return arcs, labels if len(set(labels)) == len(labels) else list(map(str, graph))


def _edge_list(path: Path) -> tuple[sparse.coo_array, list[str]]:
    """Each line has a source, a target and perhaps a weight."""
    rows = _rows(TextFile.open(path, ReadOptions()))
    head = list(islice(rows, _HEAD_ROWS))
    columns = _headed_columns([row for _, row in head]) if head else None
    number: dict[str, int] = defaultdict(count().__next__)
    ends, weights = array("i"), array("d")
    for line, row in chain(head[columns is not None :], rows):
        if columns is not None:
            row = [row[at] for at in columns if at < len(row)]
        weights.append(_weight(row, line))
        if not (row[0] and row[1]):
            raise InputError(f"line {line} lacks its source or its target")
        ends.extend((number[row[0].removesuffix(".0")], number[row[1].removesuffix(".0")]))
        if len(weights) > ARCS.most:
            ARCS.check(len(weights))
    if not weights:
        raise InputError("the graph has no arcs")
    met = text_array(list(number))
    names = class_names(met)
    sources, targets = class_indices(met, names)[np.asarray(ends)].reshape(-1, 2).T
    return sparse.coo_array((weights, (sources, targets)), (len(names),) * 2), names.tolist()


def _rows(text: TextFile) -> Iterator[tuple[int, list[str]]]:
    for line, row in text.records():
        # Lines may mix tabs and spaces.
        row = row[0].split() if len(row) == 1 else [cell.strip() for cell in row]
        while row and not row[-1]:
            row.pop()
        if row and not row[0].startswith("%"):
            yield line, row


def _headed_columns(head: list[list[str]]) -> list[int] | None:
    """The columns of the source, the target and any weight, or None if there is no header."""
    first, *below = head
    names = list(map(cells.name_key, first))
    for source, target in _ENDS.items():
        if source in names and target in names:
            ends = [names.index(source), names.index(target)]
            others = [at for at, name in enumerate(names) if name and at not in ends]
            weight = [at for at in others if names[at] in _WEIGHTS]
            if len(others) == 1 and below and cells.is_number(below[0][-1]):
                weight = others
            return ends + weight[:1]
    numbered = below and all(cells.is_number(cell) for row in below for cell in row[:2])
    if not any(map(cells.is_number, first)) and (numbered or names[-1] in _WEIGHTS):
        if len(first) > 3 or not first[0]:
            raise InputError("name the columns source, target and weight")
        return list(range(len(first)))
    return None


def _weight(row: list[str], line: int) -> float:
    if len(row) > 2 and row[2].startswith("{"):
        given = _WEIGHT_IN_BRACES.search(" ".join(row[2:]))
        row = [*row[:2], given[1] if given else "1"]
    if len(row) not in (2, 3):
        raise InputError(
            f"line {line} has {counted(len(row), 'cell')}; an edge list has a source, a target "
            f"and perhaps a weight. Other graphs are .npz, Matrix Market, {', '.join(_KINDS)}"
        )
    if len(row) == 2:
        return 1.0
    # No weight has marks between thousands, so a comma in one is a decimal mark.
    weight = cells.number(row[2].replace(",", "."), ".")
    if weight is None or not 0 <= weight < math.inf:
        raise InputError(f"line {line}: the weight {row[2][:60]!r} must be a number, at least 0")
    return weight
