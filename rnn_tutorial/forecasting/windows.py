"""Turn a series into the (input, target) pairs that a network trains on."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike


def windows(values: ArrayLike, look_back: int) -> tuple[np.ndarray, np.ndarray]:
    """Pair each value with the `look_back` values before it.

    Gives x, (samples, look_back, 1), and y, (samples, 1). Time is x's middle axis: with the
    popular (samples, 1, look_back) a recurrent layer takes one step and nothing recurs.

    >>> x, y = windows([1, 2, 3, 4], look_back=2)
    >>> x[..., 0].tolist(), y[:, 0].tolist()
    ([[1.0, 2.0], [2.0, 3.0]], [3.0, 4.0])
    """
    values = np.asarray(values, "float32").reshape(len(np.asarray(values)))
    if not 1 <= look_back < len(values):
        raise ValueError(f"`look_back` must be from 1 to {len(values) - 1}. Received: {look_back}")
    spans = sliding_window_view(values, look_back + 1)
    return spans[:, :-1, None].copy(), spans[:, -1:].copy()
