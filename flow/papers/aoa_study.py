"""Analysing and adapting a graph file or a network file: the work of `codonmesh aoa`."""

import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from codonmesh.flow.papers.aoa_network import Wired, wired_network
from codonmesh.flow.readers.graphs import read_graph
from codonmesh.model.aoa.adapt import DEFAULT_STEPS, Adapted, adapt
from codonmesh.model.aoa.graph import Graph
from codonmesh.model.aoa.graphfile import check_graph_path, graph_from_arrays, save_graph
from codonmesh.model.aoa.indices import Indices, analyse, entropy_index
from codonmesh.model.aoa.pruning import from_network, prune, rank_cns
from codonmesh.model.aoa.rules import Rule
from codonmesh.model.aoa.structure import inhibitory_graph, roles
from codonmesh.model.aoa.zones import Zones, like_valued_zones
from codonmesh.model.errors import InputError, naming
from codonmesh.model.files import PathLike
from codonmesh.model.netfile import check_network_path, network_from_arrays, save_network
from codonmesh.model.network import Network
from codonmesh.model.support.arrays import read_npz

if TYPE_CHECKING:
    from codonmesh.flow.data import Data


@dataclass(frozen=True, eq=False)
class Study:
    """A run, with the indices `before` and `after` it under one `pattern`.

    For a network file, `ranking` lists its removable CNs, least needed first. For an edge
    list or a matrix, `names` has the file's name for each vertex, in the order of r. `wired` is
    the adapted graph as a network, if that was asked for.
    """

    adapted: Adapted
    pattern: int
    before: Indices
    after: Indices
    ranking: np.ndarray | None = None
    names: list[str] | None = None
    wired: Wired | None = None

    def summary(self) -> dict[str, Any]:
        """The adapted graph's figures, with the first graph's under `first`."""
        run = self.adapted
        last = self._figures(run.graph, self.after)
        ranking = {} if self.ranking is None else {"ranking": self.ranking}
        return {
            **last,
            "steps": run.steps,
            "converged": run.converged,
            "swing": run.swing,
            "inputs": run.graph.inputs,
            "neurons": run.graph.neurons,
            "patterns": len(run.graph.patterns),
            "pattern": self.pattern,
            "inhibited_arcs": len(inhibitory_graph(run).rho) if run.steps else 0,
            "first": self._figures(run.first, self.before) if run.steps else last,
            **ranking,
            **({} if self.names is None else {"vertices": self.names}),
            **({"network": self.wired.summary()} if self.wired else {}),
        }

    def _figures(self, graph: Graph, indices: Indices) -> dict[str, Any]:
        return {
            "lambda": indices.concentration,
            "r": indices.r,
            "alpha": entropy_index(graph, indices),
            "alpha_every_arc": entropy_index(graph, indices, every_arc=True),
            "capacity_bits": indices.capacity,
            "split": indices.split,
            "lambda_eq12": analyse(graph, self.pattern, indices, virtual=False).concentration,
            "arcs": graph.arcs,
            **vars(roles(graph)),
        }


def study(
    path: PathLike,
    *,
    steps: int = DEFAULT_STEPS,
    rule: Rule | None = None,
    zones: str | None = None,
    groups: int | None = None,
    keep: int = 1,
    pattern: int = 0,
    inputs: "Data | None" = None,
    remove: int | None = None,
    pruned: PathLike | None = None,
    output: PathLike | None = None,
    plot: PathLike | None = None,
    network: PathLike | None = None,
    targets: PathLike | None = None,
) -> Study:
    """Analyse and adapt the graph or network in `path`; save the graph to `output`, and `plot` it.

    For a network, `inputs` are sample vectors, and a copy with `remove` fewer CNs goes to `pruned`.
    The file `network` gets the adapted graph with tables, which learn any `targets` for `inputs`.
    """
    if (remove is None) != (pruned is None):
        raise InputError("`remove` and `pruned` go together: how many CNs, and the file to write")
    if groups is not None and zones != "like":
        raise InputError('`groups` applies only to `zones="like"`')
    if targets is not None and (network is None or inputs is None):
        raise InputError("`targets` needs `network`, and the `inputs` that they belong to")
    _check_paths(path, output, plot, [pruned, network])
    source, arrays, names = _read(Path(path))
    sample, ranking, smaller = None, None, None
    if isinstance(source, Network):
        if inputs is not None:
            from codonmesh.flow.data import load_inputs

            sample = load_inputs(inputs, source).bits
        graph, ranking = from_network(source, sample), rank_cns(source, sample)
        smaller = None if remove is None else prune(source, remove, sample)
    elif (inputs is not None and network is None) or remove is not None:
        raise InputError(
            "`remove`, and `inputs` without `network`, apply to a network file, "
            f"and {path} is a graph"
        )
    else:
        graph = source

    before = analyse(graph, pattern)
    run = adapt(graph, rule, _zones(graph, arrays, zones, groups), steps=steps, keep=keep)
    wired = None if network is None else wired_network(run.graph, source, inputs, targets)
    result = Study(run, pattern, before, analyse(run.graph, pattern), ranking, names, wired)
    if wired is not None and network is not None:
        save_network(wired.network, network)
    if smaller is not None and pruned is not None:
        save_network(smaller, pruned)
    if output is not None:
        save_graph(run.graph, output, _extras(result, arrays))
    if plot is not None:
        from codonmesh.flow.figures import save_figure
        from codonmesh.flow.papers.aoa_plot import plot_adaptation

        save_figure(plot_adaptation(run), plot)
    return result


def _read(path: Path) -> tuple[Network | Graph, dict[str, np.ndarray], list[str] | None]:
    """What a file holds, with its arrays if it is an `.npz`, or else its vertices' names."""
    if path.suffix.lower() != ".npz" and not zipfile.is_zipfile(path):
        graph, names = read_graph(path)
        return graph, {}, names
    arrays = read_npz(path)
    with naming(path):
        is_network = "taps0" in arrays or "tables0" in arrays
        return (network_from_arrays if is_network else graph_from_arrays)(arrays), arrays, None


def _check_paths(
    path: PathLike, output: PathLike | None, plot: PathLike | None, networks: list[PathLike | None]
) -> None:
    named = [Path(each).resolve() for each in (path, output, plot, *networks) if each is not None]
    if len(set(named)) < len(named):
        raise InputError("the file to read and the files to write must all differ")
    if output is not None:
        check_graph_path(output)
    for network in filter(None, networks):
        check_network_path(network)
    if plot is not None:
        from codonmesh.flow.figures import check_figure_path

        check_figure_path(plot)


def _zones(
    graph: Graph, arrays: dict[str, np.ndarray], kind: str | None, groups: int | None
) -> Zones:
    if groups is not None:
        return like_valued_zones(graph, groups)
    if kind == "given" and "zones" not in arrays:
        raise InputError('`zones="given"` needs the key zones in the file')
    return arrays.get("zones") if kind in (None, "given") else kind


def _extras(result: Study, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    run = result.adapted
    return {
        "lambda": result.after.concentration,
        "r": result.after.r,
        "converged": run.converged,
        "history_lambda": run.history.concentration,
        "history_virtual": run.history.virtual,
        "history_arcs": run.history.arcs,
        **({"zones": arrays["zones"]} if "zones" in arrays else {}),
    }
