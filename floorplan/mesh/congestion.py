"""How long a burst of flits takes when queues block each other, by following every flit."""

import numpy as np

from codonmesh.floorplan.mesh import timing

# A router's inputs, in the order in which it serves them.
_NORTH, _SOUTH, _WEST, _EAST, _LOCAL = range(5)
_PORTS = 5
NOTHING = -2


def quiet_times(
    width: int, targets: np.ndarray, lengths: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    """When each of several runs of a Send step is over, as the issue time of its barrier.

    PN p begins at `starts[run, p]` and walks `lengths[p]` entries. `targets` (runs, PNs, entries)
    names each one's PN, with -1 for the host port and `NOTHING` for a word that is not sent.
    """
    runs, pns, _ = targets.shape
    targets = targets.reshape(runs * pns, -1)
    ends = starts.max(axis=1).astype(np.int64)
    offer, lengths = starts.ravel() + timing.FIRST_FLIT, np.tile(lengths, runs)
    # Each queue has two places. It takes a flit only if the second was empty when the clock began.
    head, spare = np.full((2, runs * pns * _PORTS), NOTHING)
    walked, now = np.zeros(runs * pns, np.int64), 0
    while (walking := walked < lengths).any() | len(queues := np.flatnonzero(head != NOTHING)):
        now = now + 1 if len(queues) else max(now + 1, int(offer[walking].min()))
        ends[queues // (pns * _PORTS)] = np.maximum(ends[queues // (pns * _PORTS)], now + 1)
        leaving, arriving = _moves(queues, head[queues], width, pns)
        free = (arriving < 0) | (spare[arriving] == NOTHING)
        leaving, arriving = leaving[free], arriving[free]
        senders = np.flatnonzero(walking & (offer <= now) & (spare[_LOCAL::_PORTS] == NOTHING))
        flits = np.concatenate([head[leaving], targets[senders, walked[senders]]])
        arriving = np.concatenate([arriving, senders * _PORTS + _LOCAL])
        walked[senders] += 1
        ends[senders // pns] = np.maximum(ends[senders // pns], now + timing.AFTER_LAST_FLIT)
        head[leaving], spare[leaving] = spare[leaving], NOTHING
        flits, arriving = flits[arriving >= 0], arriving[arriving >= 0]
        first = head[arriving] == NOTHING
        head[arriving[first]], spare[arriving[~first]] = flits[first], flits[~first]
    return ends


def _moves(
    queues: np.ndarray, targets: np.ndarray, width: int, pns: int
) -> tuple[np.ndarray, np.ndarray]:
    """The queues that win an output, and the queue that each feeds, or -1 for a PN or the host."""
    tiles = queues // _PORTS
    y, x = np.divmod(tiles % pns, width)
    to_y, to_x = np.divmod(targets, width)
    across, down = np.sign(to_x * (targets >= 0) - x), np.sign(to_y - y)
    vertical = np.where(down > 0, _NORTH, np.where(down < 0, _SOUTH, _LOCAL))
    port = np.where(across > 0, _WEST, np.where(across < 0, _EAST, vertical))
    _, winners = np.unique(tiles * _PORTS + port, return_index=True)
    step = np.where(across != 0, across, down * width)
    stays_in_mesh = (port != _LOCAL) & (tiles % pns + step >= 0)
    return queues[winners], np.where(stays_in_mesh, (tiles + step) * _PORTS + port, -1)[winners]
