"""Check the arrays that estimators are given."""

import numpy as np
from numpy.typing import ArrayLike


def as_sequence(values: ArrayLike, name: str) -> np.ndarray:
    """Give one sequence as finite float64 values of shape (time, features).

    >>> as_sequence([1, 2, 3], "x").shape
    (3, 1)
    """
    array = np.asarray(values, float)
    if array.ndim not in (1, 2) or not array.size:
        raise ValueError(f"{name} must be (time,) or (time, features). Received: {array.shape}")
    array = array.reshape(len(array), -1)
    if not (finite := np.isfinite(array)).all():
        step = finite.all(axis=1).argmin()
        raise ValueError(f"{name} has a NaN or infinite value at step {step}. Fill or remove it.")
    return array
