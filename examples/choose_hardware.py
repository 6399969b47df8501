"""Choose the fastest chip for a memory within an area budget, and write a report on it.

Usage: python examples/choose_hardware.py [FOLDER]
"""

import sys
from pathlib import Path

from codonmesh import Goal, Shape, explore, price
from codonmesh.flow.area_files import save_exploration
from codonmesh.flow.report import save_report

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "out/choose_hardware")
shape = Shape(cns=256, fan_in=32)

found = explore(shape, Goal(max_area=6), tech="sg13g2")
save_exploration(found, plot=folder / "front.png", table=folder / "points.csv")
best = found.best["reloadable"]
print(f"{len(found.points):,} points; {found.goal.words}: {best.description}")
print(f"In closed form: {best.area:.2f} mm², {best.clocks:.0f} clocks per network update")

area = price(shape, best.hardware, tech="sg13g2", build=True)
print(f"Once placed:    {area.total_mm2:.2f} mm², {area.clocks_per_cycle:.0f} clocks")
save_report(area, folder / "report.html", exploration=found)
print(f"To build it:    {found.command(best)}\nPictures and the report are in {folder}")
