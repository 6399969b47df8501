"""Checks of the RTL, and networks to run them on, which the tests and the benchmarks share."""
