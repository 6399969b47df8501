"""The mesh in plain numbers: sizes, placement's steps, layout, programs and clocks.

By default a bank is a level's group, or an equal part of it of at most 32 CNs. The chip is the
smallest within a tenth of the least area × time. Its PNs have at least 16 CNs each, or 64 past 4×4,
and more than 8 lanes only if each still makes 1,000 lookups in a network update. A last level is
distributed unless that takes a quarter more lookups. A second buffer, which lets vectors overlap,
is built for such a level or if the host's words would take 5% of the clocks.

Placement reads only the taps, is repeatable, and minimises hops, not clocks. It starts from METIS
or a spectral embedding, along a Hilbert curve, and then swaps CNs between pairs of PNs.

Routes go along X and then Y, and a receiver always accepts, so nothing can deadlock. Entries are
stored as offsets from their table's least. A PN stays in reset until the host writes to it.
"""
