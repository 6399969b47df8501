"""The mesh in plain numbers: sizes, placement's steps, layout, programs and clocks."""
