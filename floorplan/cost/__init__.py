"""What hardware costs: technologies, logic, wires, the die and its yield.

The parts of `parts_mm2` add up to the floorplan's rectangle. `buffers`, `spacing` and `halos` are
the technology's allowances, and `gaps` is what packing leaves. `metal` is 0 if the wires fit above
the cells. The metal of a network is overstated if its numbering hides its locality.

Memories are the whole macros and flip-flops that make the chip's area × energy ** w least, where w
is the technology's `energy_weight`. *Banks* divide their rows, and *slices* the columns of a table.
*Folding* puts several rows into a word, so that one read serves several rows of taps. Each macro
has a clock gate. The busiest lie nearest to a tile's middle. sky130 has no macro with two ports.

Wires between gates grow by Rent's rule up to a cluster of cells. The trees of taps count only as
far as they leave such a cluster, so a small design has few long taps. The period is that of a
layout which is mapped for area, and has buffers but no sizing for speed.

Clocks are those of a long stream, without loading. They come from up to 256 of `--inputs`, or else
from random bits or a shape's noisy patterns. Energy depends on the rows' order too. It counts the
clock tree, the port, and every wire at its estimated length. It counts glitches, which grow with
the logic between registers, and so with a short `--latency`. An output drives two typical pins.
SRAM22's energy is from SPICE, since its Liberty files give some reads less than an idle clock.

A lesson is priced as one that moves all that it can: a class and its rival, or every CN of a
memory. Tables keep their one port, so learning adds logic and wider entries, but no other macros.

`--synth` flattens the design, with its clock gates, and maps it for least area, each repeated
module once. Without `--liberty` it uses the technology's thirteen cells. From a Liberty file, only
plain gates, flip-flops and a clock gate are used, less those that are marked `dont_use`.
"""
