"""From a row of readings to input bits: thresholds, the formats of numbers, and rounding.

With a bare number of bits, a column of whole numbers that fit is taken as it is. Any other has the
code floor((x − offset) / step), held to its range. The step is a power of two times the column's
last decimal place, and is chosen to move the thresholds past the fewest training rows. A category's
code is its place among the column's sorted words. A gap has the median's code, and a flag if the
network reads one. All pixels share a scale. An export keeps its scales, which `eval DIR` uses.

The port neither clamps a reading nor knows the numbers that `--missing` named. The C driver does
both, and so must any logic that feeds the port.

The loss from rounding is measured in training, on up to about 8,000 rows. For other formats, and
for imports, it is estimated on made-up rows, which tends to ask for a bit or two too many, and can
miss a loss. Where n answers change, a loss of up to √n rows is put down to chance. Imports and
files of release 0.1.0 know only their thresholds, so give a format where you know better.
"""
