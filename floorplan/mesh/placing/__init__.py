"""The steps of placement: seats from the shapes, a graph from the taps, a start, and swaps."""
