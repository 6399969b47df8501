"""Akuzawa-Ohnishi Analysis (Wells 2003): indices of a connection graph, and its adaptation.

r has unit length, and is 0 where the dominant loop does not reach. If loops tie for λ, it is one of
several. A graph with no loop has λ = 0, and is refused. α is the least value that keeps eq 17's sum
non-negative at every neuron and at the virtual vertex. Large lattices with little input are slow.

The paper gives no η or σ, so `Rule` scales them. A large σ may keep a run from converging. Exact
ties never move, and an arc at 0 never regrows. A zone is all of a neuron's arcs (`row`, which tends
to cut the inputs off), those of B or of C (`bc`), those from one `block`, those whose donors have a
`like` index, or those with one `given` label. An arc is inhibited if it rose and then fell by 1%.
Dynamic links match patterns by cosine, since the paper's product favours the longest.

`train --select aoa` seeds each arc with its bit's mutual information with the CN's class, less for
a distant pixel. It adapts 16 × fan-in arcs down to 4 × fan-in, and picks from those greedily, by
conditional mutual information less a charge for wire.

In an edge list, a line is a source, a target and perhaps a weight. There, and in Matrix Market and
the formats of the extra `graphs`, (i, j) is the arc from i to j. Vertices that only send are the
inputs, and F is 1 for each.
"""
