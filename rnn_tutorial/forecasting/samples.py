"""Cut histories into the samples that a forecaster trains and validates on."""

from typing import NamedTuple

import numpy as np

from rnn_tutorial.forecasting.baselines import seasonal_naive_error
from rnn_tutorial.forecasting.settings import Settings
from rnn_tutorial.forecasting.transforms import scale_windows
from rnn_tutorial.forecasting.windows import after, before

MOST_NUMBERS = 25_000_000  # in one set of samples; past this, origins are drawn at random


class Track(NamedTuple):
    """A history as numbers, after any logarithm."""

    filled: np.ndarray  # (time, columns)
    target: np.ndarray  # (time,), with its gaps left as NaN so that they are never scored


class Samples(NamedTuple):
    x: np.ndarray  # (samples, look_back, features)
    y: np.ndarray  # (samples, horizon): what the network should output
    weight: np.ndarray  # (samples, horizon): 0 where the future is not known
    noise: np.ndarray  # (samples, 1), in y's units


def cut(
    tracks: list[Track], spans: list[tuple[int, int]], settings: Settings, rng: np.random.Generator
) -> Samples:
    """Make a sample for each origin from `start` on, with no target at or after `stop`."""
    horizon, season, look_back = settings.horizon, settings.season, settings.look_back
    size = look_back * (tracks[0].filled.shape[1] + 2) + 2 * horizon
    share = MOST_NUMBERS / size / max(1, sum(stop - start for start, stop in spans))
    parts = []
    for track, (start, stop) in zip(tracks, spans, strict=True):
        origins = np.arange(start, stop)
        origins = origins[rng.random(len(origins)) < share]
        # Errors are measured against seasonal naive's, so that big series do not drown small ones.
        usual_error = seasonal_naive_error(track.filled[:stop, 0], season)
        for some in np.array_split(origins, 1 + len(origins) * size // 2_000_000):
            scaled = scale_windows(before(track.filled, some, look_back), season, horizon)
            moves = scaled.scale[:, 0] > 0  # a flat window is forecast flat, whatever the network
            x, anchor, scale, noise = (array[moves] for array in scaled)
            y = (after(track.target[:stop], some[moves], horizon) - anchor) / scale
            weight = ~np.isnan(y) * scale / np.maximum(usual_error, 0.02 * scale)
            weight *= np.exp(2 * (some[moves, None] / stop - 1))  # the recent past counts for more
            parts.append(
                [a.astype("float32") for a in (x, np.nan_to_num(y), weight, noise / scale)]
            )
    return Samples(*map(np.concatenate, zip(*parts, strict=True)))
