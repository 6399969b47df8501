"""What every host driver does: turn vectors into words, and words into results."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.floorplan.design import Design
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.traffic import Traffic
from codonmesh.hdl.common.words import Words
from codonmesh.hdl.verilog import Rtl
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import Result, as_bits, evaluate
from codonmesh.model.fixed_point import FixedPoint
from codonmesh.model.network import Network
from codonmesh.sim.coverage import Coverage
from codonmesh.sim.mismatch import Mismatch
from codonmesh.sim.simulators import Speed
from codonmesh.sim.simulators.interface import Reply

# For each vector, some numbers of updates of a level.
Stops = Sequence[Sequence[int]]


class Exchange(Protocol):
    def __call__(self, requests: Words, answers: int, cycles: int, reset_after: int = 0) -> Reply:
        """Load a chip and send it words, in which no vector takes more than this many `cycles`.

        `answers` and `reset_after` are as in `Job`.
        """


class State(NamedTuple):
    """The `bits` of a `level` in the RTL after this `cycle`, which ends by a vector's `clock`."""

    clock: int
    cycle: int
    level: int
    bits: np.ndarray


def check_same_interface(asked: ChipOptions, built: ChipOptions) -> None:
    """Refuse ports, or a latency, that the finished hardware does not have."""
    for name, value in asked.interface.items():
        if value != getattr(built, name):
            raise InputError(f"it was not exported with `{name}={value}`")


class Inspection(Protocol):
    """A look at what the tables give for some vectors, where the results would not show it.

    `rtl` is the Verilog to run. `coverage` is what the results and this look check together.
    """

    rtl: Rtl
    coverage: Coverage

    def first_difference(self, exchange: Exchange, reply: Reply) -> Mismatch | str | None:
        """Where a table is wrong, given the `reply` to a run of the vectors with right results.

        A fault that belongs to none of those vectors is only described.
        """


class Driver(ABC):
    """`load` goes in once and is answered by `load_answers`. Then every vector is equally many
    words in, and `len(timed)` words out. The clocks that lead up to the `timed` ones are the
    vector's own; the others are spent on reading back sums.
    """

    design: Design
    load: Words
    load_answers: Words
    timed: np.ndarray
    # Whether the Verilog is mostly copies of one tile.
    tiled = False
    # Whether a vector goes in before the one ahead of it has come out.
    pipelined = False
    # If a vector can be dropped as soon as its tables are read: the fraction of a cycle it takes.
    brief_fraction = 0.0
    # Reading back sums keeps vectors from overlapping. Where they could, a check runs them all a
    # second time through this driver, which reads nothing back, and counts the clocks there.
    back_to_back: "Driver | None" = None

    @property
    def fixed_point(self) -> FixedPoint | None:
        """The chip's own encoder, if it has one. A vector is then one of that encoder's words."""
        return self.design.fixed_point

    @property
    def passes(self) -> "list[Driver]":
        """The drivers that each run the vectors of a check, one after the other."""
        return [self, self.back_to_back] if self.back_to_back else [self]

    def network_bits(self, inputs: np.ndarray) -> np.ndarray:
        """What the network reads when the chip is given these vectors."""
        return self.fixed_point.input_bits(inputs) if self.fixed_point else inputs

    def expected(self, inputs: np.ndarray) -> Result:
        """The model's result for these vectors."""
        return evaluate(self.design.network, self.network_bits(inputs))

    def checked(self, inputs: ArrayLike, name: str = "inputs") -> np.ndarray:
        """A user's vectors as bytes of 0 and 1."""
        if self.fixed_point:
            return as_bits(
                inputs, self.fixed_point.word_bits, f"with `features`, the words in {name}"
            )
        return as_bits(inputs, self.design.network.inputs, name)

    @abstractmethod
    def requests(self, inputs: np.ndarray) -> Words:
        """The words that run checked `inputs`, (vectors, bits), and read back everything."""

    @abstractmethod
    def answers(self, result: Result) -> Words:
        """The words in which a chip gives this result."""

    @abstractmethod
    def result(self, answers: Words) -> Result:
        """The inverse of `answers`, for any whole number of vectors.

        A chip that gives only the class leaves the sums and the cycles with no columns.
        """

    @abstractmethod
    def inspection(
        self, rtl: Rtl, inputs: np.ndarray, expected: Result, brief: np.ndarray | None
    ) -> Inspection:
        """How to check the tables of this Verilog on `inputs`, whose result is `expected`.

        A driver with a `brief_fraction` also runs any `brief` vectors, until their tables are read.
        """

    def showing_states(self, rtl: Rtl) -> Rtl | None:
        """Other Verilog for `states` to trace, if this does not show them."""
        return None

    @abstractmethod
    def states(
        self, exchange: Exchange, inputs: np.ndarray, stops: Stops, traces: Sequence[np.ndarray]
    ) -> list[list[State]]:
        """For each of `inputs`, the RTL's states at its `stops`, as far as the RTL shows them.

        `traces` have the port `activity` in each clock of each vector.
        """

    @abstractmethod
    def pin_check(self, inputs: np.ndarray) -> tuple[Words, Words]:
        """A few words that need no load and that move every pin of the streams, and the answers."""

    @abstractmethod
    def patience(self, cycles: int) -> int:
        """More clocks than a sound chip is ever silent for, if no vector takes more `cycles`."""

    @abstractmethod
    def cycle_seconds(self, speed: Speed) -> float:
        """A rough guess at the time that one cycle of one vector takes to simulate."""

    @abstractmethod
    def for_network(self, network: Network | None, hardware: ChipOptions) -> "Driver":
        """The driver that runs another `network`, or with None its own, on the same Verilog."""

    def with_most_cycles(self, cycles: int) -> "Driver":
        """A driver that ends each vector after this many cycles, or this one if the chip cannot."""
        return self

    def pn_of(self, level: int, cn: int) -> tuple[int, int] | None:
        """The (x, y) of the PN that holds a CN, if the chip has PNs."""
        return None

    def first_wrong_update(self, exchange: Exchange, inputs: np.ndarray) -> Mismatch | None:
        """Compare each update of the last of `inputs` with the model's, if the chip shows them.

        Any other vector only runs before it.
        """
        return None

    def describe_status(self, word: int) -> str:
        """A word that ends the answer to a command, for a message."""
        return f"{word:#010x}"

    def traffic(self, activity: np.ndarray) -> np.ndarray:
        """From the counts of the port `activity`: the words that left each PN by each side."""
        return np.zeros((0, 0), np.int64)

    def phase_clocks(self, activity: np.ndarray) -> dict[str, float]:
        """From the counts of the port `activity`: the mean clocks of a PN in each kind of work."""
        return {}

    def predict_traffic(self, inputs: np.ndarray) -> Traffic | None:
        """The words that `inputs` should put on each link, if the chip has links."""
        return None
