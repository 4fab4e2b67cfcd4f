"""Exercises on the classic networks and learning rules."""

import numpy as np
from numpy import ndarray

from rnn_tutorial.exercises.checking import exercise


def hebbian_weights(patterns: ndarray) -> ndarray:
    W = patterns.T @ patterns / patterns.shape[1]
    np.fill_diagonal(W, 0)
    return W


exercise(
    hebbian_weights,
    lambda rng: (rng.choice([-1.0, 1.0], (3, 7)),),
    {
        "no unit should vote for itself: clear the diagonal": lambda p: p.T @ p / p.shape[1],
        "divide by the number of units, not of patterns": lambda p: hebbian_weights(p) * 7 / 3,
    },
)


def read_stack(q: float) -> list[int]:
    digits = []
    while q > 0:
        digits.append(int(4 * q))
        q = 4 * q - digits[-1]
    return digits


exercise(
    read_stack,
    lambda rng: (rng.choice([1, 3], size := rng.integers(7)) @ 0.25 ** np.arange(1, size + 1),),
    {"the top of the stack is the first digit, not the last": lambda q: read_stack(q)[::-1]},
)


def sensitivity(x: ndarray, u: float) -> float:
    h = S = 0.0
    for x_t in x:
        new = np.tanh(u * h + x_t)
        S = (1 - new**2) * (u * S + h)
        h = new
    return S


def _last_step_only(x: ndarray, u: float) -> float:
    before = h = 0.0
    for x_t in x:
        before, h = h, np.tanh(u * h + x_t)
    return (1 - h**2) * before


exercise(
    sensitivity,
    lambda rng: (rng.normal(size=6), rng.uniform(0.5, 1.5)),
    {"that is only the direct effect; u also acts through the old state": _last_step_only},
)


def kalman_step(w: ndarray, P: ndarray, H: ndarray, error: float, R: float) -> tuple:
    K = P @ H / (R + H @ P @ H)
    return w + K * error, P - np.outer(K, H @ P)


exercise(
    kalman_step,
    lambda rng: (rng.random(3), np.cov(rng.random((3, 9))), rng.random(3), *rng.random(2)),
    {
        "the error is target minus output, so add": lambda w, P, H, e, R: kalman_step(
            w, P, H, -e, R
        ),
        "R is missing from the gain": lambda w, P, H, e, _: kalman_step(w, P, H, e, 0),
        "P should shrink as well": lambda w, P, *rest: (kalman_step(w, P, *rest)[0], P),
    },
)
