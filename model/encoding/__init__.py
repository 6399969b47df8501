"""From a row of readings to input bits: thresholds, the formats of numbers, and rounding."""
