"""The model's period against OpenSTA, and its energy against the gates, on designs no fit has seen.

Usage: python benchmarks/energy_accuracy.py PDK
PDK is as for area_accuracy.py. Each design is exported, and its own script maps it.
"""

import sys
from pathlib import Path

from energy_designs import unseen_designs
from energy_measure import comparison, measured_all

if __name__ == "__main__":
    comparison(measured_all(unseen_designs(), Path(sys.argv[1])), "Designs that no fit has seen")
