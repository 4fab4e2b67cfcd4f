"""Bring a user's Series, DataFrame or dictionary of them into one checked form."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from rnn_tutorial.forecasting.timeline import Timeline, regularise

Data: TypeAlias = pd.Series | pd.DataFrame | Mapping[Hashable, pd.Series | pd.DataFrame]

MOST_VALUES = 5_000_000  # over all series and columns
MOST_INPUTS = 20


@dataclass(frozen=True)
class History:
    """One series on a regular grid. Column 0 is the target, and NaN is a gap."""

    table: pd.DataFrame
    timeline: Timeline

    def __len__(self) -> int:
        return len(self.table)

    @property
    def target(self) -> np.ndarray:
        return self.table.iloc[:, 0].to_numpy()

    @property
    def filled(self) -> np.ndarray:
        """All columns, each gap holding the last value before it: that never looks ahead."""
        return self.table.ffill().to_numpy()

    def until(self, end: int) -> Self:
        return replace(self, table=self.table.iloc[:end])


def histories(
    data: Data, target: Hashable = None, inputs: Sequence[Hashable] = ()
) -> dict[Hashable, History]:
    """Give each series by name. A lone series has the name None."""
    named: dict = dict(data) if isinstance(data, Mapping) else {None: data}
    inputs = [inputs] if isinstance(inputs, str) else list(dict.fromkeys(inputs))
    if not named:
        raise ValueError("there are no series: the dictionary is empty")
    if len(inputs) > MOST_INPUTS:
        raise ValueError(f"{len(inputs)} inputs are past the limit of {MOST_INPUTS}: choose fewer")
    if (size := sum(map(len, named.values())) * (1 + len(inputs))) > MOST_VALUES:
        raise ValueError(f"{size:,} values are past the limit of {MOST_VALUES:,}: keep the latest")

    found = {}
    for name, each in named.items():
        try:
            found[name] = _history(each, target, inputs)
        except ValueError as error:
            raise ValueError(f"series {name!r}: {error}" if name is not None else error) from None
    if len(kinds := {history.timeline.name for history in found.values()}) > 1:
        raise ValueError(f"one model needs one frequency, not {' and '.join(sorted(kinds))}")
    return found


def _history(data: pd.Series | pd.DataFrame, target: Hashable, inputs: Sequence) -> History:
    table = pd.DataFrame(data)
    if isinstance(data, pd.Series) or (target is None and table.shape[1] == 1):
        target = table.columns[0]
    choices = ", ".join(map(repr, table.columns))
    if target is None:
        raise ValueError(f"say which column to forecast with target=: one of {choices}")
    names = [target, *(name for name in inputs if name != target)]
    for name in names:
        if list(table.columns).count(name) != 1:
            raise ValueError(f"there must be one column {name!r}, and the columns are {choices}")
        if not pd.api.types.is_numeric_dtype(table[name]):
            raise ValueError(f"column {name!r} holds {table[name].dtype} values, not numbers")
    if not isinstance(table.index, pd.DatetimeIndex | pd.PeriodIndex):
        for name in table.select_dtypes(["datetime", "datetimetz"]):
            raise ValueError(f"the times must be the index: use set_index({name!r})")
    table = table[names].astype(float)
    for name in table.columns[(table.abs() > 1e100).any() | table.isna().all()]:
        raise ValueError(f"column {name!r} is empty, or has infinite values: remove or blank them")

    table, timeline = regularise(table)
    known = np.flatnonzero(table[target].notna())
    return History(table.iloc[known[0] : known[-1] + 1], timeline)
