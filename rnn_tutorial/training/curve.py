"""A learning curve that stays the same size however long the stream runs."""

import numpy as np
import pandas as pd

MOST_ROWS = 4000


class Curve:
    """Sums of errors over blocks of samples. When there are too many blocks, pairs are merged."""

    def __init__(self) -> None:
        self.sums, self.block, self.samples = np.zeros(MOST_ROWS), 1, 0

    def add(self, errors: np.ndarray) -> None:
        while self.samples + len(errors) > self.block * MOST_ROWS:
            self.sums = np.pad(self.sums.reshape(-1, 2).sum(axis=1), (0, MOST_ROWS // 2))
            self.block *= 2
        np.add.at(self.sums, (self.samples + np.arange(len(errors))) // self.block, errors)
        self.samples += len(errors)

    def series(self) -> pd.Series:
        """Give each block's mean error, indexed by the samples seen at its end."""
        ends = np.arange(self.block, self.samples + self.block, self.block).clip(max=self.samples)
        means = self.sums[: len(ends)] / np.diff(ends, prepend=0)
        return pd.Series(means, pd.Index(ends, name="samples"), name="squared error")
