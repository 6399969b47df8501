"""Trees as a network: levels of gates, then class CNs that have a codon for each subtree."""

from itertools import pairwise
from typing import Any

import numpy as np

from codonmesh.model import progress
from codonmesh.model.errors import naming
from codonmesh.model.importing.agreement import check_agreement
from codonmesh.model.importing.estimators import Ensemble, read_ensemble
from codonmesh.model.importing.leaves import whole_scores
from codonmesh.model.importing.subtrees import Subtrees, cut_tree, subtree_exits, subtree_taps
from codonmesh.model.importing.tree_bits import tree_bits
from codonmesh.model.metadata import to_extras
from codonmesh.model.network import Level, Network
from codonmesh.model.shape import BITS
from codonmesh.model.support import limits
from codonmesh.model.support.arguments import checked_arguments
from codonmesh.model.tasks.classes import Classes

# One test may need three taps: a gate, a threshold and the mark of a gap.
_ORDER = limits.Limit("the order", limits.ORDER.most, least=3)


@checked_arguments
def from_trees(
    estimator: Any, *, order: int = 6, bits: int | None = None, gaps: bool = True
) -> Network:
    """The network that classifies as a tree, a forest or a booster does.

    Parameters
    ----------
    estimator
        A fitted scikit-learn classifier.
    order
        The most taps of a codon.
    bits
        The most bits of a leaf. By default, enough to change hardly any answer.
    gaps
        Without it the network is smaller, but a row with a missing value may get another class
        than scikit-learn gives it.
    """
    _ORDER.check(order, "`order`")
    if bits is not None:
        BITS.check(bits, "`bits`")
    ensemble = read_ensemble(estimator)
    check_agreement(ensemble, estimator)
    encoder, node_bits = tree_bits(ensemble, gaps and ensemble.takes_gaps)
    cuts = [cut_tree(*each, order) for each in zip(ensemble.trees, node_bits, strict=True)]
    order = max(cut.order for cut in cuts)
    _check_size(ensemble, cuts, order)
    scores, bias = whole_scores(ensemble, bits)
    kind = np.min_scalar_type(-1 - max(int(each.max()) for each in scores))

    # Gates come after the inputs in the state, the shallowest first.
    depths = np.concatenate([cut.depth[1:] for cut in cuts])
    place = np.argsort(np.argsort(depths, kind="stable"))
    gate_taps = np.empty((len(depths), 1, order), np.int32)
    gate_tables = np.empty((len(depths), 1, 1 << order), np.int8)
    places = np.split(place, np.cumsum([len(cut.roots) - 1 for cut in cuts]))
    codons: dict[int, list[tuple[np.ndarray, np.ndarray]]] = {}
    for number in progress.track(range(len(cuts)), "Importing trees"):
        tree, cut, gates = ensemble.trees[number], cuts[number], places[number]
        taps = subtree_taps(cut, encoder.inputs + gates, order)
        exits = subtree_exits(tree, node_bits[number], cut, taps)
        gate_taps[gates, 0] = taps[cut.above[1:]]
        gate_tables[gates, 0] = np.where(exits[cut.above[1:]] == cut.roots[1:, None], 0, -1)
        tables = scores[number].astype(kind).T[:, exits]
        adds = tables.any(axis=(0, 2))
        codons.setdefault(tree.first_class, []).append((taps[adds], tables[:, adds]))
    ends = np.bincount(depths).cumsum()
    levels = [Level(gate_taps[a:b], gate_tables[a:b]) for a, b in pairwise(ends)]
    levels.append(_class_level(codons, bias))
    extras = to_extras(encoder=encoder, task=Classes(ensemble.classes))
    return Network(encoder.inputs, levels, extras=extras)


def _check_size(ensemble: Ensemble, cuts: list[Subtrees], order: int) -> None:
    subtrees = np.array([len(cut.roots) for cut in cuts])
    codons = np.bincount([tree.first_class for tree in ensemble.trees], subtrees).max()
    gates, classes = int(subtrees.sum()) - len(cuts), len(ensemble.classes)
    with naming("these trees need a higher `order`, or fewer or smaller trees"):
        limits.LEVELS.check(1 + max(int(cut.depth.max()) for cut in cuts))
        limits.CNS.check(gates + classes)
    with naming("these trees need a lower `order`, or fewer or smaller trees"):
        limits.TABLE_ENTRIES.check(gates + classes * int(codons) << order)


def _class_level(codons: dict[int, list[tuple[np.ndarray, np.ndarray]]], bias: np.ndarray) -> Level:
    """The class CNs, from the taps (c, order) and tables (S, c, 2^order) of each tree.

    `codons` is keyed by the first class that a tree adds to. If that is the same for all trees,
    the classes share their taps. A class with fewer codons than others gets blank ones.
    """
    count = max(1, *(sum(len(taps) for taps, _ in trees) for trees in codons.values()))
    some_taps, some_tables = next(iter(codons.values()))[0]
    all_taps = np.zeros((len(codons), count, some_taps.shape[1]), np.int32)
    all_tables = np.zeros((len(bias), count, some_tables.shape[2]), some_tables.dtype)
    for group, (first_class, trees) in enumerate(sorted(codons.items())):
        end = 0
        for taps, tables in trees:
            start, end = end, end + len(taps)
            all_taps[group, start:end] = taps
            all_tables[first_class : first_class + len(tables), start:end] = tables
    return Level(all_taps, all_tables, bias, winners=1)
