"""Checking the tables of a direct design that its results do not show.

Probes count how often each bit of each table is 1, and the model says how often it should be. A
wrong entry changes a count each time that it is read, so it shows if it is read at all.
"""

from dataclasses import replace

import numpy as np

from codonmesh.floorplan.direct.level import LevelPipeline
from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.hdl.verilog import Rtl
from codonmesh.model.evaluate import updates
from codonmesh.model.support.words import counted
from codonmesh.sim.coverage import Coverage, Toggles, addressable, entries_read
from codonmesh.sim.driver.direct_probes import clocks_to_read, operand_masks, with_probes
from codonmesh.sim.driver.interface import Driver, Exchange
from codonmesh.sim.mismatch import Mismatch
from codonmesh.sim.simulators.interface import Reply


class _Tables:
    """The tables that are built for a level, which may be fewer and narrower than the network's."""

    def __init__(self, plan: LevelPipeline) -> None:
        level, masks = plan.level, operand_masks(plan)
        built = [
            (cn, codon, mask)
            for cn, own in masks.items()
            for codon, mask in zip(plan.operands[cn].tolist(), own, strict=False)
        ]
        self.cns, self.codons, given = np.array(built, np.int64).reshape(-1, 3).T
        self._entries = plan.entries[self.cns, self.codons]
        if plan.is_lut:
            sums = level.tables[self.cns, 0].astype(np.int64) + level.bias[self.cns, None]
            self._entries = (sums >= 0).astype(np.uint32)
        taps = level.taps[self.cns // level.sharing, self.codons]
        self.taps, self._tap_rows = np.unique(taps, axis=0, return_inverse=True)
        # For each bit that the tables give: the table, and the bit's place in an entry.
        self.table_of, self.bit_of = np.nonzero(given[:, None] >> np.arange(32) & 1)

    def total(self, counts: np.ndarray) -> int:
        """The sum of `counts`, one for each row of `taps`, over the tables that vary."""
        return int(counts[self._tap_rows[np.ptp(self._entries, axis=1) > 0]].sum())

    def ones(self, reads: np.ndarray) -> np.ndarray:
        """How often each bit is 1, if each row of `taps` has this many `reads` of each address."""
        ones, reads = np.zeros(len(self.bit_of), np.int64), reads[self._tap_rows]
        for bit in np.unique(self.bit_of).tolist():
            own = self.bit_of == bit
            ones[own] = (reads * (self._entries >> bit & 1)).sum(axis=1)[self.table_of[own]]
        return ones


class DirectInspection:
    """The `Inspection` of a direct design, on `inputs` that run this many `cycles` each.

    With feedback, a cycle takes many clocks, of which only the first few read tables. So each of
    the `brief` vectors is dropped by a reset after those.
    A level without a probe counts as checked only where the result holds its sums.
    """

    def __init__(
        self,
        design: DirectDesign,
        driver: Driver,
        rtl: Rtl,
        inputs: np.ndarray,
        cycles: np.ndarray,
        brief: np.ndarray | None,
    ) -> None:
        self._design, self._driver, self._inputs = design, driver, inputs
        # A stream reads its tables once, whatever its cycles.
        self._cycles = np.ones_like(cycles) if design.streaming else cycles
        self._tables = list(map(_Tables, design.levels))
        unseen = [
            number
            for number, plan in enumerate(design.levels)
            if not (plan.gives_sums and design.streaming)
        ]
        self.rtl, self._probed = with_probes(rtl, design, unseen)
        self._reads, toggled = self._count_reads(inputs, self._cycles)
        self._brief = brief if self._probed and not design.streaming else None
        seen = self._reads
        if self._brief is not None:
            self._brief_reads = self._count_reads(self._brief, None)[0]
            seen = list(map(np.add, seen, self._brief_reads))
        self.coverage = Coverage(
            read=sum(
                tables.total(np.count_nonzero(reads, axis=1))
                for tables, reads in zip(self._tables, seen, strict=True)
            ),
            entries=sum(
                tables.total(addressable(tables.taps, design.fixed_point))
                for tables in self._tables
            ),
            toggled=toggled,
            cns=design.network.cns,
        )

    def _count_reads(
        self, inputs: np.ndarray, cycles: np.ndarray | None
    ) -> tuple[list[np.ndarray], int]:
        """For each level, how often each address is read and seen. Then the CNs that toggle.

        Without `cycles`, the vectors are brief ones.
        """
        design, toggles = self._design, Toggles(self._design.network)
        network = replace(design.network, cycles=1 if cycles is None else int(cycles.max()))
        reads = [np.zeros((len(t.taps), 1 << t.taps.shape[1]), np.int64) for t in self._tables]
        for update in updates(network, self._driver.network_bits(inputs)):
            toggles.note(update)
            state = update.state
            if update.level not in self._probed:
                if cycles is None or not design.levels[update.level].gives_sums:
                    continue
                state = state[:, cycles[update.vectors] == update.cycle]
            if state.size:
                for some, entries in entries_read(self._tables[update.level].taps, state):
                    own = reads[update.level][some]
                    own += np.bincount(entries.ravel(), minlength=own.size).reshape(own.shape)
        return reads, toggles.count

    def first_difference(self, exchange: Exchange, reply: Reply) -> Mismatch | str | None:
        if not (in_all := self._wrong_count(self._reads, reply)):
            return self._brief_fault(exchange)
        first, stop = 0, len(self._inputs)
        while stop - first > 1:
            middle = (first + stop) // 2
            first, stop = (
                (first, middle) if self._rerun(exchange, first, middle) else (middle, stop)
            )
        if alone := self._rerun(exchange, first, stop):
            return replace(alone, vector=first, replay_from=first)
        return replace(in_all, vector=len(self._inputs) - 1)

    def _brief_fault(self, exchange: Exchange) -> str | None:
        if self._brief is None:
            return None
        reply = exchange(self._driver.requests(self._brief), 0, 1, clocks_to_read(self._design))
        if found := self._wrong_count(self._brief_reads, reply):
            where = f"in the first updates of {counted(len(self._brief), 'further vector')}"
            return f"{where}, level {found.level}, CN {found.cn}: {reply.fault or found.symptom}"
        return None

    def _rerun(self, exchange: Exchange, first: int, stop: int) -> Mismatch | None:
        inputs, cycles = self._inputs[first:stop], self._cycles[first:stop]
        reply = exchange(self._driver.requests(inputs), len(inputs), int(cycles.max()))
        return self._wrong_count(self._count_reads(inputs, cycles)[0], reply)

    def _wrong_count(self, reads: list[np.ndarray], reply: Reply) -> Mismatch | None:
        counts = reply.activity
        for number in self._probed:
            tables = self._tables[number]
            wanted = tables.ones(reads[number])
            got, counts = np.split(counts, [len(wanted)])
            if (got != wanted).any():
                wrong = (got != wanted).argmax()
                table, times = tables.table_of[wrong], counted(int(got[wrong]), "time")
                symptom = (
                    f"bit {tables.bit_of[wrong]} of codon {tables.codons[table]}'s table is set "
                    f"{times} in the RTL and {wanted[wrong]:,} in the model"
                )
                return Mismatch(0, level=number, cn=int(tables.cns[table]), symptom=symptom)
        return None
