"""A mesh as C++ that takes one pass a clock, written from Yosys's netlist of its Verilog.

The tile is compiled once, and each instruction works on as many tiles as the processor's vectors
hold words. All that is outside the tiles is flattened into the top. That is sound if every register
takes the clock's rising edge, through any clock gates, no logic loops, and no output of a tile
depends on an input of the same clock, constants aside.
Anything else raises `UnsuitedError`.
"""
