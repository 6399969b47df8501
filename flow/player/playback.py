"""What the player shows of a run, as plain values for its script."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from codonmesh.floorplan.design import MeshDesign
from codonmesh.flow.player import steps
from codonmesh.flow.player.pictures import Grid, data_url, row_cells, row_picture, shortened
from codonmesh.model.data.inputs import Inputs
from codonmesh.model.evaluate import Result, updates
from codonmesh.model.learning.lessons import class_targets
from codonmesh.model.metadata import metadata_of
from codonmesh.model.network import Network
from codonmesh.model.support.words import counted
from codonmesh.model.tasks.bits import Bits
from codonmesh.sim.driver import Driver
from codonmesh.sim.driver.interface import State
from codonmesh.sim.mismatch import Mismatch
from codonmesh.sim.recording import Clip, RecordedLessons
from codonmesh.sim.simulation import Simulation

# Vectors are left out once the page holds this much. One always fits within twice as much.
MOST_BYTES = 4_000_000
_MOST_BARS, _MOST_POINTS = 12, 300


@dataclass(frozen=True, eq=False)
class Playback:
    """The `clips` of a run of `inputs`, to which the RTL gave this `result`.

    `data` are the rows that the first inputs stand for, and `first` is the first vector's number.
    If the vectors were lessons, they have `targets` as bits, and `updated` says of each whether it
    was within the margin. Their `data` are then those of one pass.
    """

    driver: Driver
    inputs: np.ndarray
    result: Result
    clips: list[Clip]
    data: Inputs | None = None
    first: int = 0
    mismatch: Mismatch | None = None
    targets: np.ndarray | None = None
    updated: np.ndarray | None = None

    @classmethod
    def of(cls, run: Simulation, data: Inputs | None) -> "Playback":
        return cls(run.driver, run.inputs, run.result, run.clips, data, run.first, run.mismatch)

    @classmethod
    def of_lessons(cls, run: RecordedLessons, data: Inputs | None) -> "Playback":
        driver, inputs, targets, before, updated, clips, mismatch = run
        if targets.ndim == 1:
            targets = class_targets(targets, driver.design.network.outputs)
        return cls(driver, inputs, before, clips, data, 0, mismatch, targets, updated)

    @property
    def network(self) -> Network:
        return self.driver.design.network

    @cached_property
    def answers(self) -> np.ndarray | None:
        """The RTL's answer to each vector as text, unless it is a pattern."""
        task, result = metadata_of(self.network).task, self.result
        if isinstance(task, Bits):
            return None
        return task.texts(result) if result.sums.size else self._texts(result.bits)

    @cached_property
    def _grids(self) -> dict[int | None, Grid]:
        return {at: Grid.of(self.network, at) for at in (None, *range(len(self.network.levels)))}

    def _bits(self, vector: int) -> np.ndarray:
        return self.driver.network_bits(self.inputs[vector : vector + 1])[0]

    def _target(self, vector: int) -> np.ndarray | None:
        """The right output bits for a lesson, or for a probe of one of a memory's patterns."""
        if self.targets is not None:
            return self.targets[vector]
        memory = metadata_of(self.network).memory
        if memory is None or (nearest := memory.nearest(self._bits(vector)[None])[0]) < 0:
            return None
        return memory.targets[nearest]

    def _stored(self, vector: int) -> np.ndarray | None:
        """That target, if the answers are patterns."""
        return self._target(vector) if self.answers is None else None

    def _texts(self, bits: np.ndarray) -> np.ndarray:
        return metadata_of(self.network).task.texts(replace(self.result, bits=bits, sums=bits))

    def _label(self, vector: int) -> str:
        if self.answers is not None and (target := self._target(vector)) is not None:
            return self._texts(target[None])[0]
        labels = self.data.labels if self.data else None
        return "" if labels is None or vector >= len(labels) else labels[vector]

    def row(self, vector: int) -> dict[str, Any]:
        """A vector as a picture, and as any cells of a table, with the RTL's answer."""
        dataset, encoder = self.data and self.data.dataset, metadata_of(self.network).encoder
        picture, cells = self._grids[None].image(self._bits(vector)), []
        if dataset and (vector < len(dataset) or self.targets is not None):
            if encoder and encoder.image.size:
                picture = row_picture(dataset, vector % len(dataset), encoder.image.tolist())
            else:
                cells = row_cells(dataset, vector % len(dataset))
        label = self._label(vector)
        answer, right = "no answer", None
        if vector < len(self.result.bits) and self.answers is not None:
            answer, right = self.answers[vector], self.answers[vector] == label if label else None
        elif vector < len(self.result.bits):
            answer = "answered"
            if (stored := self._stored(vector)) is not None:
                right = not (wrong := int((self.result.bits[vector] != stored).sum()))
                answer = "recalled" if right else f"{wrong:,} off"
        return {
            "number": self.first + vector,
            "picture": data_url(picture),
            "cells": cells,
            "label": shortened(label),
            "answer": shortened(answer),
            "verdict": "" if right is None else "right" if right else "wrong",
        }

    def values(self) -> dict[str, Any]:
        """All that the script reads. The vector with a mismatch is the last, and always stays."""
        clips: list[dict[str, Any]] = []
        size, order = 0, -1 if self.mismatch else 1
        for clip in self.clips[::order]:
            size += len(json.dumps(shown := self._clip(clip)))
            if clips and size > MOST_BYTES:
                break
            clips.append(shown)
        return {
            "clips": clips[::order],
            "mesh": self._mesh(),
            "levels": len(self.network.levels),
            "outputs": self.network.outputs,
            "lessons": self._lessons(),
        }

    def _mesh(self) -> dict[str, Any] | None:
        if not isinstance(design := self.driver.design, MeshDesign):
            return None
        chip = design.chip
        return {
            "width": chip.width,
            "height": chip.height,
            "tiles": steps.tiles_per_square(chip),
            "phases": steps.phases(chip),
            "dead": [[int(x), int(y)] for x, y in design.dead],
        }

    def _lessons(self) -> dict[str, Any] | None:
        """Running totals, at even steps and at each clip: of right answers, and of updates."""
        if self.updated is None or self.targets is None or not (count := len(self.updated)):
            return None
        if self.answers is None:
            right = (self.result.bits == self.targets[:count]).mean(axis=1)
        else:
            right = self.answers == self._texts(self.targets[:count])
        even = np.linspace(0, count, _MOST_POINTS).round().astype(int)
        ends = np.union1d(even, [min(count, clip.vector + 1) for clip in self.clips])
        totals = (np.append(0, np.cumsum(each))[ends].round(3) for each in (right, self.updated))
        return dict(zip(("right", "updated"), map(np.ndarray.tolist, totals), strict=True)) | {
            "ends": ends.tolist(),
            "window": max(10, count // 20),
            "measure": "bits right" if self.answers is None else "answers right",
        }

    def _clip(self, clip: Clip) -> dict[str, Any]:
        stored, frames = self._stored(clip.vector), self._frames(clip)
        ends = steps.step_ends(clip.trace, clip.clocks, [frame["clock"] for frame in frames])
        shown = self.row(clip.vector) | {
            "frames": frames,
            "ends": ends.tolist(),
            "traced": len(clip.trace),
            "answered": clip.answered,
        }
        if stored is not None:
            shown["stored"] = data_url(self._grids[len(self.network.levels) - 1].image(stored))
        if self.updated is not None and clip.vector < len(self.updated):
            shown["updated"] = bool(self.updated[clip.vector])
        if isinstance(design := self.driver.design, MeshDesign):
            counts = steps.step_counts(design.chip, clip.trace, ends)
            # Most counts are 0, and are left blank.
            shown["counts"] = ",".join(str(count or "") for count in counts.ravel().tolist())
        if (found := self.mismatch) and found.vector == shown["number"]:
            place = found.cycle, found.level
            at = next((f["clock"] for f in frames if (f["cycle"], f["level"]) == place), None)
            shown["mismatch"] = {
                "clock": at if found.cycle and at else clip.clocks,
                "level": found.level,
                "cn": found.cn,
                "pn": found.pn,
                "place": None if found.cn is None else self._grids[found.level].place(found.cn),
            }
        return shown

    def _frames(self, clip: Clip) -> list[dict[str, Any]]:
        """The bits that the host preloads, each state that was read, and the answer."""
        vector, levels, result = clip.vector, self.network.levels, self.result
        bits, last = self._bits(vector), len(levels) - 1
        states = [State(0, 0, at, bits) for at, level in enumerate(levels) if level.preload]
        states += clip.states
        if is_answered := vector < len(result.bits):
            cycles = int(result.cycles[vector]) if result.cycles.size else 1
            states.append(State(clip.answered or clip.clocks, cycles, last, result.bits[vector]))
        # The model only marks where the RTL's bits are wrong. Lessons change its tables.
        is_wrong = self.mismatch and self.mismatch.vector == self.first + vector
        wanted = {(state.cycle, state.level) for state in states}
        model = {
            place: update.bits[:, 0]
            for update in (
                updates(self.network, [bits]) if is_wrong and self.updated is None else ()
            )
            if (place := (update.cycle, update.level)) in wanted
        }
        frames, stored = [], self._stored(vector)
        for state in states:
            others = stored if state.level == last else None, model.get((state.cycle, state.level))
            notes = [
                _difference(state.bits, other, whose)
                for other, whose in zip(others, ("the pattern", "the model"), strict=True)
                if other is not None
            ]
            frames.append(
                {
                    "clock": min(state.clock, clip.clocks),
                    "cycle": state.cycle,
                    "level": state.level,
                    "picture": data_url(self._grids[state.level].image(state.bits, *others)),
                    "note": ", ".join(notes) or f"{state.bits.sum():,} of {len(state.bits):,} on",
                }
            )
        if is_answered and self.answers is not None and result.sums.size:
            frames[-1]["sums"] = self._bars(vector)
        return frames

    def _bars(self, vector: int) -> list[tuple[int, str, int, int]]:
        """The CN, name, sum and bit of each class, or of those with the greatest sums."""
        names, sums = metadata_of(self.network).task.output_names, self.result.sums[vector]
        shown = set(np.argsort(-sums, kind="stable")[:_MOST_BARS].tolist())
        found = self.mismatch
        if found and found.level == len(self.network.levels) - 1 and found.cn is not None:
            shown.add(found.cn)
        bits = self.result.bits[vector]
        return [(cn, shortened(names[cn]), int(sums[cn]), int(bits[cn])) for cn in sorted(shown)]


def _difference(bits: np.ndarray, other: np.ndarray, whose: str) -> str:
    count = int((bits != other).sum())
    return f"{counted(count, 'bit')} unlike {whose}" if count else f"all bits as in {whose}"
