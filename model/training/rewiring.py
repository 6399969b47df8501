"""Learned wiring: each tap keeps a score for every bit that it may read, and reads the best.

If a tap read another bit, the loss would change on the vectors where the two differ. Summed over
a batch, for all taps and bits at once, that is one matrix product.
"""

from concurrent.futures import Executor, Future

import numpy as np

from codonmesh.model.training.layer import Layer, cached_slices

# Scores move by about 1 in a step. The taps that training starts from begin this far ahead.
_HEAD_START = 5.0
_RELUCTANCE = 0.7
# At first scores lose this fraction in a step, since the tables behind them have moved.
_FADING, _FADE_EVERY = 0.006, 8
_MEMORY, _MEMORY_OF_WORTH = 0.99, 0.9


class Rewirer:
    """Moves the taps of a `layer` among its group's `candidates` (G, W), which are sorted.

    Scores are worked out on another thread while the next batch goes forward, so taps follow one
    step late, however many cores there are.
    """

    def __init__(self, layer: Layer, candidates: np.ndarray, rng: np.random.Generator) -> None:
        self._layer, self._candidates = layer, candidates
        self._scores = rng.random((*layer.taps.shape, candidates.shape[1]), np.float32)
        for scores, bits, taps in zip(self._scores, candidates, layer.taps, strict=True):
            np.put_along_axis(scores, np.searchsorted(bits, taps)[..., None], _HEAD_START, 2)
        # A tap's power is the running mean of its squared slopes; a bit's worth is its taps' power.
        self._power = np.zeros(layer.taps.shape, np.float32)
        self._worth = np.zeros(candidates.max() + 1)
        self._steps = 0
        self._pending: Future[np.ndarray] | None = None

    def learn(
        self,
        state: np.ndarray,
        picks: np.ndarray,
        gradient: np.ndarray,
        scale: float,
        done: float,
        helper: Executor,
    ) -> None:
        """Learn from the loss's slope in the sums of the vectors `picks` (G, few) of `state`.

        Sums times `scale` are logits, and a fraction `done` of the training is past.
        """
        costs, flips = self._layer.flip_costs(gradient, self._layer.tables.value)
        self.finish()
        # A slope overstates what a flip gains, and understates what it costs. Allowing for more
        # and more of that lets the taps settle.
        costs += _RELUCTANCE * scale * done**2 * np.abs(costs)
        fading = _FADING * (1 - done) ** 2
        self._pending = helper.submit(self._best_taps, state, picks, costs, flips, fading)

    def finish(self) -> None:
        """Give the layer the taps from the last call of `learn`."""
        if self._pending:
            self._layer.taps, self._pending = self._pending.result(), None

    def prune(self, codons: int) -> None:
        self.finish()
        kept = self._layer.prune(codons)
        self._scores, self._power = self._scores[kept], self._power[kept]

    @property
    def inputs(self) -> int:
        """How many bits are open to some tap."""
        return len(np.unique(self._candidates[np.isfinite(self._scores[:, 0, 0])]))

    def keep_inputs(self, count: int) -> None:
        """Close all but the `count` bits whose taps matter most. Taps move to their next best."""
        self.finish()
        closed = ~np.isin(self._candidates, np.argsort(-self._worth, kind="stable")[:count])
        np.copyto(self._scores, -np.inf, where=closed[:, None, None])
        self._layer.taps = self._bits(self._scores.argmax(axis=3))

    def _best_taps(
        self,
        state: np.ndarray,
        picks: np.ndarray,
        costs: np.ndarray,
        flips: np.ndarray,
        fading: float,
    ) -> np.ndarray:
        groups, width = self._candidates.shape
        self._steps += 1
        self._power *= _MEMORY
        self._power += (1 - _MEMORY) * np.einsum("gctv,gctv->gct", costs, costs)
        # Each tap's steps are scaled to its own slopes, as Adam's are.
        costs *= flips
        costs *= -2 / (np.sqrt(self._power / (1 - _MEMORY**self._steps))[..., None] + 1e-12)
        gains = costs.reshape(groups, -1, picks.shape[1])
        scores = self._scores.reshape(groups, -1, width)
        best = np.empty(scores.shape[:2], np.intp)
        for group, candidates in enumerate(self._candidates):
            bits = state.take(picks[group], axis=1)[candidates].T.astype(np.float32, order="C")
            bits -= 0.5
            for taps in cached_slices(scores.shape[1], width):
                part = scores[group, taps]
                if self._steps % _FADE_EVERY == 0:
                    part *= 1 - _FADE_EVERY * fading
                part += gains[group, taps] @ bits
                part.argmax(axis=1, out=best[group, taps])
        chosen = self._bits(best)
        self._worth *= _MEMORY_OF_WORTH
        self._worth += np.bincount(chosen.ravel(), self._power.ravel(), len(self._worth))
        return chosen

    def _bits(self, places: np.ndarray) -> np.ndarray:
        """The taps that read these places in the candidates."""
        places = places.reshape(len(places), -1)
        return np.take_along_axis(self._candidates, places, 1).reshape(self._power.shape)
