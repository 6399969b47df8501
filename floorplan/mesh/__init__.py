"""The mesh in plain numbers: capacities, placement's steps, layout, programs and clocks."""
