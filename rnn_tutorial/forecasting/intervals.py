"""Prediction intervals from the errors that a network made on data it had not seen."""

import numpy as np
from sklearn.isotonic import IsotonicRegression


def half_widths(errors: np.ndarray, level: float) -> np.ndarray:
    """Give the width for each step ahead that covers `level` of errors, (samples, horizon).

    NaN marks an error that is not known. One series gives too few errors to take a quantile at
    each step, so the steps share one: errors are first divided by a smooth curve of their size.

    >>> errors = np.random.default_rng(0).normal(size=(20_000, 3)) * [1, 1, 1.4]
    >>> half_widths(errors, 0.8).round(1)  # a normal's 80% interval is 1.28 SD each way
    array([1.3, 1.3, 1.8])
    """
    horizon = errors.shape[1]
    _, steps = np.nonzero(np.isfinite(errors))
    sizes = abs(errors[np.isfinite(errors)])
    if not sizes.any():
        return np.zeros(horizon)
    capped = sizes.clip(0, np.quantile(sizes[sizes > 0], 0.99))
    curve = IsotonicRegression(out_of_bounds="clip").fit(steps, capped).predict(np.arange(horizon))
    curve = curve.clip(1e-3 * curve.max())
    # Overlapping forecasts share their errors. The fewer are independent, the wider we must be.
    independent = len(sizes) / horizon**1.5
    cautious = min(level * (1 + 1 / independent), (3 + level) / 4)
    return curve * np.quantile(sizes / curve[steps], cautious)
