"""A design for one technology: its memories from real macros, and the files that a flow needs.

The script writes `syn/netlist.v`, with no tie cells or buffers, and gates each register of three
bits or more that has an enable. It needs Yosys 0.23 with `--liberty`, and otherwise 0.39. To
simulate the netlist, give its flip-flops any initial values. The constraints give the logic outside
a fifth of the period, and have been run in OpenSTA but not in Vivado.

SRAM22's `rstb` is asynchronous, so `rst` must be free of glitches. A memory module of your own gets
the reset if it has an input `rst`. If you edit a wrapper from `--tech`, export again only with the
same `--tech` and chip. An export without `--tech` removes the macros and the script.
"""
