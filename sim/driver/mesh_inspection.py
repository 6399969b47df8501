"""Checking the tables of a mesh that its results do not show: hidden levels and earlier cycles.

A vector runs again, stops after an update, and has that update's sums read back. Only updates
that read entries which no other compared sum has shown are worth that. A chip that learns is then
taught, and has its tables read back.
"""

from dataclasses import replace

import numpy as np

from codonmesh.floorplan.design import MeshDesign
from codonmesh.hdl.common.words import Words, pack
from codonmesh.hdl.image import addressed, command, empty_sum
from codonmesh.hdl.mesh.protocol import STATUS, Code, Opcode, Target
from codonmesh.hdl.verilog import Rtl
from codonmesh.model.evaluate import Update, updates
from codonmesh.sim.coverage import FirstReads
from codonmesh.sim.driver.interface import Driver, Exchange
from codonmesh.sim.driver.lessons import learning_check
from codonmesh.sim.driver.steps import run_steps
from codonmesh.sim.mismatch import Mismatch, first_wrong_word
from codonmesh.sim.simulators.interface import Reply

# A lone vector, as in a replay, may take this many updates more. That reaches each of its first 32.
_UPDATES_OF_A_REPLAY = 528


class MeshInspection:
    """The `Inspection` of a mesh, on `inputs` that run this many `cycles` each.

    Any `brief` vectors run only until an update of their first cycle.
    """

    def __init__(
        self,
        design: MeshDesign,
        driver: Driver,
        rtl: Rtl,
        inputs: np.ndarray,
        cycles: np.ndarray,
        brief: np.ndarray | None,
    ) -> None:
        self.rtl, self._design, self._driver, self._inputs = rtl, design, driver, inputs
        levels, self._cycles = len(design.network.levels), int(cycles.max())
        # This is always enough for a network of one cycle.
        most = levels**2 * int(cycles.sum()) + _UPDATES_OF_A_REPLAY * (len(inputs) == 1)
        self._whole = len(inputs)
        if brief is not None:
            self._inputs, most = np.vstack([inputs, brief]), most + levels**2 * len(brief)
        reads = FirstReads(design.network, inputs, cycles=cycles, brief=brief)
        self._stops, self._vectors, self.coverage = reads.cheapest(most)

    def first_difference(self, exchange: Exchange, reply: Reply) -> Mismatch | str | None:
        return self._in_updates(exchange) or self._in_learning(exchange)

    def _in_learning(self, exchange: Exchange) -> str | None:
        steps = learning_check(self._driver, self._inputs[: self._whole])
        return run_steps(exchange, self._driver, steps).fault if steps else None

    def _in_updates(self, exchange: Exchange) -> Mismatch | str | None:
        if not len(self._stops):
            return None
        places, requests, answers = zip(*self._reruns(), strict=True)
        wanted = Words.join(answers)
        reply = exchange(Words.join(requests), len(wanted), self._cycles)
        reply = replace(reply, words=reply.words[len(self._driver.load_answers) :])
        if (word := first_wrong_word(reply, wanted)) is None:
            return None
        place = places[np.searchsorted(np.cumsum(list(map(len, answers[:-1]))), word, "right")]
        vector = place.vector
        if found := self._driver.first_wrong_update(exchange, self._inputs[vector : vector + 1]):
            found = replace(found, vector=vector, replay_from=vector)
        else:
            symptom = reply.fault or "the answer to a RUN that stops here is wrong"
            found = replace(place, symptom=symptom)
        if vector < self._whole:
            return found
        return f"in further {replace(found, vector=vector - self._whole)}"

    def _reruns(self) -> list[tuple[Mismatch, Words, Words]]:
        """For each update that is looked at: its place, the words that show it, and the answers."""
        network, reruns = self._design.network, []
        vectors, levels = np.unique(self._vectors), len(network.levels)
        shortened = replace(network, cycles=-(-int(self._stops.max()) // levels))
        for update in updates(shortened, self._inputs[vectors]):
            stop, running = (update.cycle - 1) * levels + update.level + 1, vectors[update.vectors]
            columns = np.flatnonzero(np.isin(running, self._vectors[self._stops == stop]))
            reruns += self._stopped(update, stop, columns, running[columns]) if columns.size else []
        return reruns

    def _stopped(
        self, update: Update, stop: int, columns: np.ndarray, vectors: np.ndarray
    ) -> list[tuple[Mismatch, Words, Words]]:
        """The reruns of the `vectors` that are these `columns` of an update."""
        chip, layout = self._design.chip, self._design.layout
        is_last = update.level == len(layout.network.levels) - 1
        by_pn = layout.output_cns if is_last else layout.cns_by_pn(update.level)
        reads = [Words.packet(addressed(chip, Opcode.READ, pn, Target.SUMS)) for pn in by_pn]
        stopped = pack(STATUS, {"opcode": Opcode.RUN, "code": Code.STOPPED, "cycles": update.cycle})
        done = pack(STATUS, {"opcode": Opcode.READ, "code": Code.OK})
        runs, reruns = self._driver.requests(self._inputs[vectors]), []
        feeds = runs.data.reshape(len(vectors), -1)[:, 1 : runs.last.argmax() + 1]
        for vector, column, feed in zip(vectors.tolist(), columns, feeds, strict=True):
            sums = np.append(update.sums[:, column], empty_sum(chip)).astype(np.uint32)
            answers = [Words.packet(sums[cns], done) for cns in by_pn.values()]
            reruns.append(
                (
                    Mismatch(vector, cycle=update.cycle, level=update.level),
                    Words.join([Words.packet(command(Opcode.RUN, stop), feed), *reads]),
                    Words.join([Words.packet(stopped), *answers]),
                )
            )
        return reruns
