"""An exported design's period by OpenSTA, and its energy by a run of its gates.

The conditions are those before layout: the library's one corner, an ideal clock, a short wire for
each pin, a tree of buffers on each heavy net, and no glitches.
"""
