"""The direct style in plain numbers: its stages, adders and winners.

A step of logic is the encoder, a table, a layer of counters or a round of the choice of winners.
`--latency` places its registers so that the deepest stage is shallowest. Stages load only when a
vector reaches them. With feedback, n network updates of c clocks take nc + 1 clocks in all. Several
winners in a pool of over 16 need a radix select, which is costly in a pipeline. CNs that are
constant, unread or repeated are dropped where no result changes. Flatten the design in synthesis,
so that each CN's constants fold into its adder.

LUTs are counted after `synth_xilinx -flatten -nowidelut -noiopad -noclkbuf`. Inverters, shift
registers and distributed RAM count, and no two functions share a LUT. Carry chains do not count.
"""
