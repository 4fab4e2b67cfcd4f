"""Tasks that test how long a network can remember."""

import numpy as np


def recall_cue(
    samples: int,
    gap: int | tuple[int, int],
    *,
    length: int | None = None,
    symbols: int = 4,
    seed: int = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """Make streams of random symbols, one of them marked. The task is to name it at the end.

    Args:
        samples: how many sequences.
        gap: how many distracting symbols follow the cue. A pair (shortest, longest) draws a gap
            for each sequence.
        length: the number of steps; by default just enough for the longest gap.
        symbols: the size of the alphabet. Guessing is right 1 / symbols of the time.
        seed: the same seed gives the same sequences.

    Returns:
        x, (samples, length, symbols + 1): each symbol one-hot, then the marker.
        y, (samples,): the marked symbol.

    >>> x, y = recall_cue(100, gap=9)
    >>> x.shape, bool((x[:, 0, :4].argmax(axis=1) == y).all())
    ((100, 10, 5), True)
    """
    shortest, longest = np.broadcast_to(gap, 2)
    length = longest + 1 if length is None else length
    if not 0 <= shortest <= longest < length:
        raise ValueError(f"`gap` must be 0 or more and less than `length`; got {gap} and {length}")
    rng = np.random.default_rng(seed)
    stream = rng.integers(symbols, size=(samples, length))
    cue = np.arange(samples), length - 1 - rng.integers(shortest, longest + 1, size=samples)
    x = np.eye(symbols + 1, dtype="float32")[stream]
    x[*cue, -1] = 1
    return x, stream[cue]
