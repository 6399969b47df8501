"""Ways to set an associative level's tables beyond the HC rule, and the choice among them all.

The default is `search` if that should take under about 20 s, else `logistic`, else `least-squares`,
or from order 10 up `hc`. `logistic` takes 100 steps, and `search` 24 rounds before those.

A group that shares taps is a compact block of a shape's grid, or a run of your pattern's bits.
`train --memory` tries the largest group that divides the levels, up to 16 and a quarter of the
fan-in. It keeps that if 99% of probes come back exact, or as many as without sharing.
"""
