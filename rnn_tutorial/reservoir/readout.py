"""Linear readouts, found in closed form: minimise |phi W - y|^2 + ridge |W|^2."""

from collections.abc import Sequence

import keras
import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from scipy.linalg.blas import dsymv, dsyr, dsyrk

CANDIDATES = np.logspace(-8, 3, 23)


class Ridge:
    """Ridge regression on rows that arrive in blocks. It keeps one square matrix, not the rows.

    The quick way sums phi^T phi, which loses half the digits. A ridge too small to hide that gets
    the triangle R of a QR factorisation instead: R^T R is the same sum, with no digits lost.
    """

    def __init__(self, features: int, outputs: int, rows: int, smallest: float | None) -> None:
        if smallest is not None and not smallest >= 0:
            raise ValueError(f"`ridge` must be 0 or more, or None. Received: {smallest!r}")
        self.n, self.rows = features, rows
        self.precise = smallest is not None and smallest < 1e-15 * rows * features
        self.square = np.zeros((features + outputs,) * 2, order="F")

    def add(self, block: np.ndarray) -> None:
        """Take in rows of [phi, y]."""
        if self.precise:
            self.square = linalg.lapack.dtpqrt(0, min(64, len(self.square)), self.square, block)[0]
        else:
            self.square = dsyrk(1.0, block.T, 1.0, self.square, overwrite_c=True)

    def solve(self, ridge: float | None) -> tuple[float, np.ndarray]:
        """Give (ridge, W). With None, the ridge is chosen by generalised cross-validation."""
        n = self.n
        if ridge is None or self.precise:
            return self.path([ridge])[0]
        left = self.square[:n, :n].copy(order="F")
        left[np.diag_indices(n)] += ridge
        try:
            factor = linalg.cho_factor(left, overwrite_a=True, check_finite=False)
        except linalg.LinAlgError:  # rounding outweighed the ridge
            return self.path([ridge])[0]
        return ridge, linalg.cho_solve(factor, self.square[:n, n:], check_finite=False)

    def path(self, ridges: Sequence, start: np.ndarray | None = None) -> list[tuple]:
        """Give (ridge, W) for each value, from one factorisation.

        With `start`, the rows' y must be what that W misses by, and the answer refines it.
        """
        n = self.n
        if self.precise:
            left, singular, V_T = linalg.svd(np.triu(self.square[:n, :n]))
            keep = singular > 1e-17 * singular[0]
            power, V = singular[keep] ** 2, V_T[keep].T
            z = (singular[:, None] * (left.T @ self.square[:n, n:]))[keep]
        else:
            power, V = linalg.eigh(self.square[:n, :n], lower=False, driver="evd")
            power, z = power.clip(1e-16 * power[-1]), V.T @ self.square[:n, n:]
        chosen = [self._choose(power, z) if ridge is None else ridge for ridge in ridges]
        W = np.zeros((n, z.shape[1])) if start is None else start
        return [(r, W + V @ ((z - r * (V.T @ W)) / (power + r)[:, None])) for r in chosen]

    def _choose(self, power: np.ndarray, z: np.ndarray) -> float:
        """Estimate each candidate's error on unseen rows, from its fit and its freedom."""
        ridges, total = CANDIDATES[:, None], np.trace(self.square[self.n :, self.n :])
        explained = ((power + 2 * ridges) / (power + ridges) ** 2) @ (z**2).sum(axis=1)
        freedom = (power / (power + ridges)).sum(axis=1)
        # Counting each degree of freedom 1.4 times keeps it from ever threading every point.
        spare = (self.rows - 1.4 * freedom).clip(1e-9)
        return float(CANDIDATES[np.argmin((total - explained).clip(1e-14 * total) / spare**2)])


def recursive_least_squares(
    W: np.ndarray, P: np.ndarray, block: np.ndarray, forgetting: float
) -> tuple[np.ndarray, np.ndarray]:
    """Update W with each row of [phi, y]. P starts as I / ridge; only its upper half is kept."""
    for row in block:
        phi, y = row[: len(W)], row[len(W) :]
        v = dsymv(1.0, P, phi)
        size = forgetting + phi @ v
        W += np.outer(v / size, y - phi @ W)
        P = dsyr(-1 / size, v, a=P, overwrite_a=True)
        if forgetting < 1:
            P /= forgetting
    return W, P


def fit_readout(
    model: keras.Model, x: ArrayLike, y: ArrayLike, ridge: float | None = None, washout: int = 0
) -> keras.Model:
    """Set the weights of a model's last layer, a linear Dense, by ridge regression.

    y has the shape of the model's output. If that is a sequence, the first `washout` steps of each
    are left out.

    >>> from rnn_tutorial import ESN
    >>> model = keras.Sequential([keras.Input((5, 1)), ESN(30), keras.layers.Dense(1)])
    >>> x = np.random.default_rng(0).uniform(-1, 1, (200, 5, 1))
    >>> bool(abs(fit_readout(model, x, x[:, -2])(x) - x[:, -2]).numpy().mean() < 0.1)
    True
    """
    dense, x, y = model.layers[-1], np.asarray(x), np.asarray(y, float)
    linear = isinstance(dense, keras.layers.Dense) and dense.activation is keras.activations.linear
    if not (linear and dense.use_bias):
        raise ValueError("The model must end in a Dense layer with a bias and no activation.")
    shape = model(x[:1]).shape  # builds a model that has no Input
    y = y[..., None] if y.ndim == len(shape) - 1 else y
    if y.shape != (len(x), *shape[1:]):
        raise ValueError(f"y must have the shape {(len(x), *shape[1:])}. Received: {y.shape}")
    if washout and (y.ndim < 3 or washout >= y.shape[1]):
        raise ValueError("`washout` needs an output sequence that is longer than it.")

    body, features = keras.Model(model.inputs[0], dense.input), dense.kernel.shape[0]
    sums = Ridge(features + 1, dense.units, y.size // dense.units, ridge)
    for rows in np.array_split(np.arange(len(x)), min(len(x), 1 + y.size * features // 10**7)):
        states = body(x[rows])
        block = np.concatenate([states, np.ones((*states.shape[:-1], 1)), y[rows]], axis=-1)
        mask = getattr(states, "_keras_mask", None)
        real = np.ones(block.shape[:-1], bool) if mask is None else np.array(mask)
        real[..., :washout] = False
        if not np.isfinite(block[real]).all():
            raise ValueError("x or y has a NaN or infinite value. Fill or remove it.")
        sums.add(block[real])
    _, W = sums.solve(ridge)
    dense.set_weights([W[:-1], W[-1]])
    return model
