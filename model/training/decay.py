"""How strongly a table's entries should decay toward 0: as much as its labels are noisy.

Fitting the entries by least squares is ridge regression, in which two rows are as alike as the
fraction of codons that give them one address. Its leave-one-out error has a closed form, so many
penalties can be tried for less than the price of one descent.
"""

import numpy as np

from codonmesh.model.evaluate import addresses
from codonmesh.model.training.descent import Source
from codonmesh.model.training.weights import Examples

_ROWS, _CODONS, _MOST_COPIES = 600, 256, 3
_LOG_PENALTIES = np.arange(-5, 5, 0.5)
# A penalty whose error is higher by that of this many rows gets 1/e of the say.
_DOUBT_ROWS = 4


def ridge_penalty(
    taps: np.ndarray,
    source: Source,
    examples: Examples,
    rng: np.random.Generator,
) -> float:
    """The penalty under which rows that were left out are best predicted through `taps`."""
    # Copies that agree show that labels are not noisy, so a few of each take part.
    copies = np.repeat(np.arange(len(examples)), examples.copies.clip(max=_MOST_COPIES))
    chosen = rng.permutation(copies)[:_ROWS]
    codons = rng.permutation(taps.reshape(-1, taps.shape[-1]))[:_CODONS]
    alike = np.zeros((len(chosen),) * 2, np.uint16)
    for address in addresses(codons, source(examples.rows[chosen], rng)):
        alike += address == address[:, None]
    labels = examples.labels[chosen]
    # The 1 stands for the bias, which every row shares.
    errors = leave_one_out_errors(
        alike / len(codons) + 1, labels[:, None] == np.unique(labels), 2**_LOG_PENALTIES
    )
    totals = errors @ (examples.weights / examples.copies)[chosen]
    say = np.exp((totals.min() - totals) / (totals.min() + 1e-300) * len(chosen) / _DOUBT_ROWS)
    return float(2 ** np.average(_LOG_PENALTIES, weights=say))


def leave_one_out_errors(
    kernel: np.ndarray, targets: np.ndarray, penalties: np.ndarray
) -> np.ndarray:
    """(penalties, rows): each row's squared error when the others predict its 0s and 1s."""
    values, vectors = np.linalg.eigh(kernel)
    turned, squares = vectors.T @ targets, np.square(vectors)
    errors = np.empty((len(penalties), len(kernel)))
    for at, penalty in enumerate(penalties):
        inverse = 1 / (values + penalty)
        residuals = vectors @ (turned * inverse[:, None]) / (squares @ inverse)[:, None]
        errors[at] = np.square(np.clip(targets - residuals, 0, 1) - targets).sum(axis=1)
    return errors
