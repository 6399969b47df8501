"""Lays out a synthesised netlist on the die that `area` estimates.

Coloquinte places the cells, and qrouter routes them. Between the two come tie cells, trees of
buffers and a clock tree. There is no power grid, no sizing of gates and no repair of timing, and
neither DRC nor LVS is run.
"""
