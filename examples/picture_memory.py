"""Stores pictures, corrupts them, recalls them in the RTL, and draws before and after.

Usage: python examples/picture_memory.py [FOLDER]
"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.font_manager import FontProperties, findfont
from PIL import Image, ImageDraw, ImageFont

from codonmesh import save_network, simulate
from codonmesh.flow.figures import figure, save_figure
from codonmesh.model.memory import store
from codonmesh.model.noise import corrupt

SIDE, NOISE = 16, 0.2


def glyph(character):
    font = ImageFont.truetype(findfont(FontProperties(family="DejaVu Sans", weight="bold")), SIDE)
    image = Image.new("1", (SIDE, SIDE))
    ImageDraw.Draw(image).text((SIDE / 2, SIDE / 2), character, 1, font, anchor="mm")
    return np.array(image, np.uint8)


folder = Path(sys.argv[1] if len(sys.argv) > 1 else "out/picture_memory")
pictures = np.array([glyph(character) for character in "AKRSW♠♞☂★♫"])
patterns = pictures.reshape(len(pictures), -1)

# One CN per pixel, each tapping its 64 nearest.
network = store(pictures, method="logistic", fan_in=64, noise=NOISE)
save_network(network, folder / "memory.npz")

probes = corrupt(patterns, NOISE, np.random.default_rng(1))
run = simulate(network, probes)
if run.mismatches:
    sys.exit(f"The RTL differs from the model: {run.fault}")

rows = {"Stored": patterns, "Corrupted": probes, "Recalled by the RTL": run.result.bits}
with figure(9, 3.8) as drawing:
    for strip, (name, vectors) in zip(drawing.subfigures(len(rows)), rows.items(), strict=True):
        title = f"{name}: {(vectors != patterns).mean():.1%} of pixels wrong"
        strip.suptitle(name if vectors is patterns else title, x=0.005, ha="left")
        for axes, vector in zip(strip.subplots(1, len(vectors)), vectors, strict=True):
            axes.imshow(vector.reshape(SIDE, SIDE), cmap="Greys", vmin=-0.15, vmax=1)
            axes.set_axis_off()
    save_figure(drawing, folder / "recall.png")

before, after = ((vectors != patterns).sum() for vectors in (probes, run.result.bits))
print(f"{before} wrong pixels in, {after} out, in {run.clocks // run.vectors:,} clocks a picture")
print(f"The RTL matches the model on all {run.vectors} pictures. See {folder / 'recall.png'}")
