"""A layout's period by OpenSTA, and its energy by a run of its gates.

The run has each cell's delay at the load of its own wires, and so has glitches. The clock reaches
all flip-flops at once, and wires do not couple.
"""
