"""Stores pictures, corrupts them, and recalls them in the RTL.

It writes a page that plays the run back, and the README's animation from the same trace.

Usage: python examples/picture_memory.py [FOLDER]
"""

import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.font_manager import FontProperties, findfont
from PIL import Image, ImageDraw, ImageFont

from codonmesh import ChipOptions, save_network, simulate
from codonmesh.flow.player.pictures import Grid
from codonmesh.flow.player.steps import step_counts
from codonmesh.model.memory import store
from codonmesh.model.noise import corrupt

SIDE, NOISE, MESH = 24, 0.25, 4
# The links of a PN, as in the port `activity`: north, east, south and west.
STEPS = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)])
DARK, DIM, WAITING, WORDS = "#0e1523", "#9fb0c8", "#222f47", "#ffffff"
PHASES = {"computing": "#3d9bff", "selecting": "#ffd166", "sending": "#35d6a4"}


def font(size, weight="normal"):
    return ImageFont.truetype(findfont(FontProperties(family="DejaVu Sans", weight=weight)), size)


def glyph(character):
    image = Image.new("1", (SIDE, SIDE))
    ImageDraw.Draw(image).text((SIDE / 2, SIDE / 2), character, 1, font(SIDE, "bold"), anchor="mm")
    return np.array(image, np.uint8)


def frame(grid, probe, state, stored, counts, clock):
    """The probe, the state, and each PN's phase and links by its `counts` since the last frame."""
    image = Image.new("RGB", (656, 250), DARK)
    draw = ImageDraw.Draw(image)
    for left, bits, pattern in ((16, probe, None), (232, state, stored)):
        image.paste(grid.image(bits, pattern).resize((192, 192), Image.NEAREST), (left, 16))
    for y, x in np.ndindex(MESH, MESH):
        links, phases = np.split(counts[y, x], [len(STEPS)])
        centre = np.array([472 + 48 * x, 40 + 48 * y])
        for step in STEPS[links > 0]:
            draw.line([*centre, *(centre + 32 * step)], WORDS, 3)
        colour = list(PHASES.values())[phases.argmax()] if phases.any() else WAITING
        draw.rounded_rectangle([*(centre - 15), *(centre + 15)], 5, colour)
    spent = counts.sum(axis=(0, 1))[len(STEPS) :]
    doing = f"Clock {clock:,}: {list(PHASES)[spent.argmax()] if spent.any() else 'waiting'}"
    noisy = (state != stored).sum()
    recall = f"Noisy pixels left: {noisy}" if noisy else "Recalled by the chip"
    for left, text in ((16, "A noisy picture"), (232, recall), (457, doing)):
        draw.text((left, 229), text, DIM, font(15), anchor="lm")
    return image


def frames(run, clip, stored):
    """Each update of a recall: its lookups, and then its last clocks, in which words move."""
    grid, probe = Grid.of(run.design.network, 0), run.inputs[clip.vector]
    states = [(0, probe), *((state.clock, state.bits) for state in clip.states)]
    states.append((clip.clocks, run.result.bits[clip.vector]))
    for (start, bits), (end, _) in pairwise(states):
        ends = np.append(np.linspace(start, end - 48, 3), end - np.arange(36, -1, -12)).astype(int)
        counts = step_counts(run.design.chip, clip.trace, ends)
        for clock, each in zip(ends[1:], counts, strict=True):
            yield frame(grid, probe, bits, stored, each, clock), 130
    yield frame(grid, probe, states[-1][1], stored, 0 * counts[0], clip.clocks), 1200


folder = Path(sys.argv[1] if len(sys.argv) > 1 else "out/picture_memory")
pictures = np.array([glyph(character) for character in "♞☂★♠♫AKRSW"])
patterns = pictures.reshape(len(pictures), -1)

# One CN per pixel, each tapping its 64 nearest.
network = store(pictures, method="logistic", fan_in=64, noise=NOISE)
save_network(network, folder / "memory.npz")

probes = corrupt(patterns, NOISE, np.random.default_rng(1))
run = simulate(network, probes, ChipOptions((MESH, MESH)), watch=folder / "recall.html")
if run.mismatches:
    sys.exit(f"The RTL differs from the model: {run.fault}")

shown = (frames(run, clip, patterns[clip.vector]) for clip in run.clips[1:3])
images, milliseconds = zip(*(each for clip in shown for each in clip), strict=True)
animation = {"save_all": True, "append_images": images[1:], "duration": milliseconds, "loop": 0}
images[0].save(folder / "recall.gif", **animation)

before, after = ((vectors != patterns).sum() for vectors in (probes, run.result.bits))
print(f"{before} wrong pixels in, {after} out, in {run.clocks // run.vectors:,} clocks a picture")
print(f"The RTL matches the model on all {run.vectors} pictures. See {folder / 'recall.html'}")
