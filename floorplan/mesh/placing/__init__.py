"""The steps of placement: an allocation from sizes, a graph from taps, a start, and swaps."""
