"""A design for one technology: its memories from real macros, and the files that a flow needs.

Registers that share an enable have a clock gate, if they hold three bits or more. The script writes
`syn/netlist.v`, with no tie cells or buffers. It needs Yosys 0.23 with `--liberty`, and otherwise
0.39. To simulate the netlist, give its flip-flops any initial values.

The constraints give the logic outside a fifth of the period, and take its clock to arrive as late
as the registers'. Set `clk_latency` to 0 if it rises with `clk`, as on a board. They have been run
in OpenSTA but not in Vivado.

SRAM22's `rstb` is asynchronous, so `rst` must be free of glitches. A memory module of your own gets
the reset if it has an input `rst`. If you edit a wrapper from `--tech`, export again only with the
same `--tech` and chip. An export without `--tech` removes the macros and the script.
"""
