"""Cutting a tree of any depth into subtrees, each of which reads few enough bits for one codon.

Every subtree but the top one also reads its gate: a bit that is 1 if the row gets as far as its
root. A gate is a function of what the subtree above it reads, and so is one codon too.
"""

from dataclasses import dataclass

import numpy as np

from codonmesh.model.importing.estimators import Tree


@dataclass(frozen=True, eq=False)
class Subtrees:
    """Each one's root, its input `bits`, and the subtree `above` it. The top one is first.

    `depth` counts the subtrees above each.
    """

    roots: np.ndarray
    bits: list[list[int]]
    above: np.ndarray
    depth: np.ndarray

    @property
    def order(self) -> int:
        """The most taps that one of them needs."""
        return max([1, len(self.bits[0]), *(len(bits) + 1 for bits in self.bits[1:])])


def cut_tree(tree: Tree, node_bits: np.ndarray, order: int) -> Subtrees:
    """From the leaves up, a node joins as many of its children as fit, the smaller first."""
    children, own_bits = tree.children.tolist(), node_bits.tolist()
    tests = np.flatnonzero(~tree.is_leaf).tolist()
    reads: dict[int, set[int]] = {}
    for node in reversed(tests):
        bits, room = set(own_bits[node]) - {-1}, order - (node > 0)
        below = [child for child in children[node] if child in reads]
        for child in sorted(below, key=lambda child: len(reads[child])):
            if len(joined := bits | reads[child]) <= room:
                bits = joined
                del reads[child]
        reads[node] = bits
    roots, above, depth, subtree_of = [0], [0], [0], {0: 0}
    for node in tests:
        for child in children[node]:
            subtree_of[child] = here = subtree_of[node]
            if child in reads:
                subtree_of[child] = len(roots)
                roots.append(child)
                above.append(here)
                depth.append(depth[here] + 1)
    all_bits = [sorted(reads.get(root, ())) for root in roots]
    return Subtrees(np.array(roots), all_bits, np.array(above), np.array(depth))


def subtree_taps(subtrees: Subtrees, gates: np.ndarray, order: int) -> np.ndarray:
    """The taps (subtrees, order), given the state bit of each gate from the second subtree on.

    A gate is the first tap. Spare taps repeat the last, so that they need no further wire.
    """
    gated = [[gate, *bits] for gate, bits in zip(gates.tolist(), subtrees.bits[1:], strict=True)]
    rows = [subtrees.bits[0] or [0], *gated]
    return np.array([row + row[-1:] * (order - len(row)) for row in rows], np.int32)


def subtree_exits(
    tree: Tree, node_bits: np.ndarray, subtrees: Subtrees, taps: np.ndarray
) -> np.ndarray:
    """Where each address leaves its subtree, (subtrees, 2^order): at a leaf or at another's root.

    While a gate is 0, that is the subtree's own root.
    """
    order = taps.shape[1]
    is_exit = tree.is_leaf.copy()
    is_exit[subtrees.roots] = True
    exits = subtrees.roots[:, None].repeat(1 << order, axis=1)
    going = np.broadcast_to(np.arange(1 << order) >> order - 1, exits.shape).copy()
    going[0] = not tree.is_leaf[0]
    subtree, address = np.nonzero(going)
    while len(subtree):
        node = exits[subtree, address]
        bits = node_bits[node]
        place = (taps[subtree, None] == bits[..., None]).argmax(axis=2)
        is_above, is_gap = ((address[:, None] >> order - 1 - place) & (bits >= 0)).T
        node = tree.children[node, np.where(is_gap, tree.gap_is_above[node], is_above)]
        exits[subtree, address] = node
        subtree, address = subtree[~is_exit[node]], address[~is_exit[node]]
    return exits
