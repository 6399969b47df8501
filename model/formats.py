"""The numbers that hardware takes for a row's columns."""

# The bits of each column.
Features = int
