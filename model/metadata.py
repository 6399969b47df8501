"""A network's further keys as typed objects. Nothing else reads or writes `Network.extras`.

A task has keys of its own, which it is asked for here. Any key that is not known stays as it is.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from codonmesh.model.data.reading import Reading
from codonmesh.model.encoding.encoder import Encoder
from codonmesh.model.errors import InputError
from codonmesh.model.learning.settings import Learning
from codonmesh.model.network import Network
from codonmesh.model.support.arrays import checked_vector
from codonmesh.model.tasks import read_task
from codonmesh.model.tasks.bits import Memory
from codonmesh.model.tasks.interface import RoundingLoss, Task

T = TypeVar("T")
_ENCODER = "encoder_"
# The kinds of dtype that each field of an encoder may have.
_ENCODER_FIELDS = {"source": "iu", "rule": "iu", "threshold": "f", "category": "U"}
_ENCODER_FIELDS |= {"columns": "U", "text": "b", "fill": "f", "image": "iu"}
_OPTIONAL_FIELDS = {"scale": "f", "known_source": "iu", "known_category": "U", "grain": "f"}
_OPTIONAL_FIELDS |= {"quantiles": "f", "reaching": "iu"}


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The `digest` of the data that a network was trained from, and a bit for each of its rows.

    The bits are `packed`, and 1 for the rows that were held out.
    """

    digest: str
    packed: np.ndarray


class Metadata:
    """Each part is read and checked at its first use, so damage stops only the work that needs it.

    The keys that only advise count as absent if they have another form, as a user's own may.
    """

    def __init__(self, network: Network) -> None:
        self._keys, self._last = dict(network.extras), network.levels[-1]
        self._inputs, self._state_bits = network.inputs, network.state_bits

    def is_current(self, network: Network) -> bool:
        """A user may have changed the network's `extras` in place."""
        keys, now = self._keys, network.extras
        return len(keys) == len(now) and all(now.get(key) is keys[key] for key in keys)

    @cached_property
    def task(self) -> Task:
        return read_task(self._keys, self._last, self._has_encoder)

    @cached_property
    def memory(self) -> Memory | None:
        """A memory's patterns. Its `task` is `Bits`, unless its targets can stand for classes."""
        memory = Memory.read(self._keys, self._last.cns)
        return memory if memory and memory.patterns.shape[1] == self._inputs else None

    @property
    def _has_encoder(self) -> bool:
        return any(key.startswith(_ENCODER) for key in self._keys)

    @cached_property
    def encoder(self) -> Encoder | None:
        if not self._has_encoder:
            return None
        fields = {}
        for name, kinds in (_ENCODER_FIELDS | _OPTIONAL_FIELDS).items():
            if (key := _ENCODER + name) in self._keys:
                fields[name] = checked_vector(self._keys[key], key, kinds)
            elif name in _ENCODER_FIELDS:
                raise InputError(f"the key {key} is missing from the network's encoder")
        encoder = Encoder(**fields)
        if fault := encoder.fault(self._inputs):
            raise InputError(_ENCODER + fault)
        return encoder

    @cached_property
    def reading(self) -> Reading:
        return self._json("reading", Reading.of_json) or Reading()

    @cached_property
    def rounding_losses(self) -> dict[str, RoundingLoss]:
        """What training found that rounding costs, by the `features` as JSON."""

        def losses(stored: dict[str, Any]) -> dict[str, RoundingLoss]:
            return {features: tuple(map(float, loss)) for features, loss in stored.items()}

        return self._json("rounding_losses", losses) or {}

    @cached_property
    def learning(self) -> Learning | None:
        """None too if the last level's entries no longer fit the settings' bits."""
        learning = self._json("learning_settings", lambda fields: Learning(**fields))
        return learning if learning and learning.holds(self._last) else None

    @property
    def label(self) -> str:
        """The name of the column of labels, or empty."""
        return str(self._keys.get("label", ""))

    @property
    def method(self) -> str:
        """How a memory was programmed, or empty."""
        return str(self._keys.get("method", ""))

    @property
    def positions(self) -> np.ndarray | None:
        """Each state bit's place on a grid, (state bits, 2)."""
        given = np.asarray(self._keys.get("positions", ()))
        return given if given.shape == (self._state_bits, 2) and given.dtype.kind in "iuf" else None

    @property
    def neurons(self) -> np.ndarray | None:
        """The neuron of a graph that each CN stands for."""
        return self._keys.get("aoa_neurons")

    @property
    def held_out(self) -> HeldOut | None:
        packed = np.asarray(self._keys.get("held_out", 0))
        if packed.dtype != np.uint8 or packed.ndim != 1 or not packed.any():
            return None
        return HeldOut(self.data_digest, packed)

    @property
    def data_digest(self) -> str:
        """That of `held_out`, which outlasts it when the network learns; or empty."""
        return str(self._keys.get("data_digest", ""))

    @property
    def taught_rows(self) -> np.ndarray | None:
        """Hashes of some of the rows that it was taught."""
        hashes = np.asarray(self._keys.get("taught_rows", 0))
        return hashes if hashes.dtype == np.uint32 and hashes.ndim == 1 else None

    def of_kept_bits(self, kept: np.ndarray) -> dict[str, np.ndarray]:
        """The `extras` of the network once it has only the state bits that `kept` marks."""
        extras = {key: array for key, array in self._keys.items() if key != "aoa_neurons"}
        return extras | to_extras(
            positions=None if self.positions is None else self.positions[kept]
        )

    def _json(self, key: str, convert: Callable[[Any], T]) -> T | None:
        if key not in self._keys:
            return None
        try:
            return convert(json.loads(np.asarray(self._keys[key]).item()))
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
            raise InputError(f"the network's key {key} is damaged ({error!r})") from None


_READ: WeakKeyDictionary[Network, Metadata] = WeakKeyDictionary()


def metadata_of(network: Network) -> Metadata:
    if (known := _READ.get(network)) is None or not known.is_current(network):
        _READ[network] = known = Metadata(network)
    return known


def to_extras(
    network: Network | None = None,
    *,
    encoder: Encoder | None = None,
    reading: Reading | None = None,
    task: Task | None = None,
    memory: Memory | None = None,
    label: str | None = None,
    positions: np.ndarray | None = None,
    method: str | None = None,
    neurons: np.ndarray | None = None,
    rounding_losses: Mapping[str, RoundingLoss] | None = None,
    held_out: HeldOut | None = None,
    learning: Learning | None = None,
    taught_rows: np.ndarray | None = None,
) -> dict[str, np.ndarray]:
    """The `extras` for the parts that are given, in addition to those of any `network`."""
    keys = {
        **({_ENCODER + name: array for name, array in vars(encoder).items()} if encoder else {}),
        "reading": reading and json.dumps(asdict(reading)),
        **(task.keys() if task else {}),
        **(memory.keys() if memory else {}),
        "label": label,
        "positions": positions,
        "method": method,
        "aoa_neurons": neurons,
        "rounding_losses": rounding_losses and json.dumps(rounding_losses).encode(),
        "data_digest": held_out and held_out.digest,
        "held_out": held_out and held_out.packed,
        "learning_settings": learning and json.dumps(asdict(learning)),
        "taught_rows": taught_rows,
    }
    given = {key: np.asarray(value) for key, value in keys.items() if value is not None}
    # Lessons outdate what training measured, and may have been rows that it held out.
    stale = ("rounding_losses", "held_out") * bool(learning and learning.lessons)
    stale += ("memory_targets",) * bool(memory)
    kept = network.extras if network else {}
    return {key: array for key, array in kept.items() if key not in stale} | given
