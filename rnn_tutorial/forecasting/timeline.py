"""Putting data on a regular time grid, and continuing that grid into the future.

A network sees steps and not times, so every row must be one step after the last. The idea is the
same for all kinds of index: count time in some unit (months, weekdays, days, clock ticks), find
the usual gap in that unit, and give each row its position on the grid of such gaps.
"""

import re
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

Data = TypeVar("Data", pd.Series, pd.DataFrame)

DAY = pd.Timedelta(days=1)
LONGEST_HOLIDAY = 5  # weekdays in a row; a longer break in trading days is a gap
MONTHLY = re.compile(r"(\d*)(B?M[SE])(?:\+(\d+)D)?")
KNOWN_MONTHS = {1: "monthly", 3: "quarterly", 6: "half-yearly", 12: "yearly"}
KNOWN_STEPS = {
    pd.Timedelta(hours=1): ("hourly", 24),
    DAY: ("daily", 7),
    7 * DAY: ("weekly", 52),
    14 * DAY: ("fortnightly", 26),
}


@dataclass(frozen=True)
class Timeline:
    """How a series is spaced in time.

    Attributes:
        frequency: A pandas alias ("MS", "3ME", "7D", "B", "15min"), "MS+14D" for the 15th of
            each month, or the step of an integer index ("1").
        name: The frequency in plain words.
        season: Steps in the calendar's natural cycle, or 1 if there is none.
        missing_times: Rows that `regularise` inserted.
        empty_cells: Cells that were NaN already.
    """

    frequency: str
    name: str
    season: int
    missing_times: int = 0
    empty_cells: int = 0

    def future(self, index: pd.Index, steps: int) -> pd.Index:
        """The next `steps` times after the latest in `index`, of the same kind."""
        times = _as_times(index)
        if self.frequency.isdigit() == isinstance(times, pd.DatetimeIndex):
            raise ValueError(f"an index of {index.dtype} is not {self.name}: use the same kind")
        return _like(index, _grid(times.max(), steps + 1, self.frequency)[1:])


def regularise(data: Data) -> tuple[Data, Timeline]:
    """Sort `data` by time, insert a row of NaN for each missing time, and describe its spacing.

    >>> months = pd.to_datetime(["2024-04-30", "2024-01-31", "2024-02-29"])
    >>> regular, timeline = regularise(pd.Series([4.0, 1.0, 2.0], months))
    >>> regular.tolist(), timeline.name, timeline.missing_times
    ([1.0, 2.0, nan, 4.0], 'monthly', 1)
    >>> print(timeline.future(regular.index, 1)[0].date())
    2024-05-31

    Raises:
        ValueError: A time is repeated or off the grid, or most of the grid would be empty.
    """
    times = _as_times(data.index)
    if times.has_duplicates:
        repeated = _show(times[times.duplicated()][0])
        raise ValueError(f"the time {repeated} occurs more than once: keep one row for each time")
    if len(times) < 2:
        raise ValueError(f"a series needs at least 2 rows, and this has {len(times)}: add more")
    rows = data.set_axis(times).sort_index()
    times = rows.index

    frequency, positions = _find_positions(times)
    name, season = _describe(frequency)
    size = int(positions[-1]) + 1
    if size > 2 * len(times):
        at = np.diff(positions).argmax()
        raise ValueError(
            f"{size - len(times):,} of {size:,} times ({name}) are missing, with the longest gap "
            f"from {_show(times[at])} to {_show(times[at + 1])}: correct a mistyped time, keep "
            "one unbroken span, or resample to a longer step"
        )
    if size > len(times):
        if frequency == "B":
            inserted = _long_breaks(times)
        else:
            inserted = _grid(times[0], size, frequency).delete(positions)
        rows = rows.reindex(times.union(inserted))
    empty_cells = int(data.isna().to_numpy().sum())
    timeline = Timeline(frequency, name, season, len(rows) - len(times), empty_cells)
    return rows.set_axis(_like(data.index, rows.index)), timeline


def _as_times(index: pd.Index) -> pd.Index:
    """The index as timestamps or as integers."""
    if isinstance(index, pd.MultiIndex) or index.hasnans:
        raise ValueError("every row needs exactly one time in the index: drop or correct the rest")
    if isinstance(index, pd.PeriodIndex):
        return index.to_timestamp()
    if index.inferred_type in ("datetime64", "datetime", "date"):
        return pd.DatetimeIndex(index)
    if index.inferred_type in ("integer", "empty") or (
        index.inferred_type == "floating" and (index % 1 == 0).all()
    ):
        return index.astype("int64")
    raise ValueError(
        f"the index holds {index.inferred_type} values and not times: convert it with "
        "pd.to_datetime, or number the rows with reset_index(drop=True)"
    )


def _like(original: pd.Index, times: pd.Index) -> pd.Index:
    if isinstance(original, pd.PeriodIndex):
        times = times.to_period(original.freq)
    return times.rename(original.name)


def _find_positions(times: pd.Index) -> tuple[str, np.ndarray]:
    """The frequency of sorted times, and the number of steps from the first to each."""
    if not isinstance(times, pd.DatetimeIndex):
        step, positions = _count_steps(times.to_numpy(), times)
        return str(step), positions

    # Days and months follow the wall clock, which daylight saving does not disturb.
    wall = times.tz_localize(None)
    dates = wall.normalize()
    if (wall - dates).nunique() > 1:
        step, positions = _count_steps(times.asi8, times)
        offset = pd.tseries.frequencies.to_offset(pd.Timedelta(step, times.unit))
        # pandas 2 calls 24 hours "D", which here is a day on the wall clock.
        return f"{24 * offset.n}h" if offset.rule_code == "D" else offset.freqstr, positions

    days = dates.to_numpy().astype("datetime64[D]")
    gaps = np.diff(days).astype("int64")
    if np.median(gaps) >= 28:
        months = days.astype("datetime64[M]")
        anchor, days_off = _month_anchor(dates, months)
        # Holidays move a monthly date a little, but so would a step of exactly four weeks.
        near = days_off <= 3 and len(set(gaps)) > 1
        if days_off == 0 or near:
            step, positions = _count_steps(months.astype("int64"), times)
            return f"{step if step > 1 else ''}{anchor}", positions
        if (gaps % gaps.min()).any():
            at = (dates.day != _commonest(dates.day)).argmax()
            raise _irregular(times[max(at, 1) - 1], times[max(at, 1)])
    if np.is_busday(days).all() and _commonest(gaps) == 1 and gaps.max() > 1:
        weekday_gaps = np.busday_count(days[:-1], days[1:])
        is_holiday = weekday_gaps <= LONGEST_HOLIDAY + 1
        if (weekday_gaps[is_holiday] - 1).sum() <= max(1, 0.15 * len(days)):  # just the odd one
            return "B", np.cumsum([0, *np.where(is_holiday, 1, weekday_gaps)])
    step, positions = _count_steps(days.astype("int64"), times)
    return f"{step if step > 1 else ''}D", positions


def _commonest(values: np.ndarray) -> int:
    distinct, counts = np.unique(values, return_counts=True)
    return int(distinct[counts.argmax()])


def _count_steps(ticks: np.ndarray, times: pd.Index) -> tuple[int, np.ndarray]:
    """The usual gap between ticks, of which every gap must be a multiple, and the positions."""
    gaps = np.diff(ticks)
    step = max(_commonest(gaps), 1)
    uneven = (gaps % step != 0) | (gaps == 0)
    if uneven.any():
        raise _irregular(times[uneven.argmax()], times[uneven.argmax() + 1])
    return step, (ticks - ticks[0]) // step


def _irregular(before: object, after: object) -> ValueError:
    return ValueError(
        f"the times are irregular, as from {_show(before)} to {_show(after)}: correct a mistyped "
        "time, or resample the data to even steps"
    )


def _month_anchor(dates: pd.DatetimeIndex, months: np.ndarray) -> tuple[str, int]:
    """The place in the month that fits most dates, and the days by which the worst is off."""
    day = _commonest(dates.day)
    anchors = ["MS", "ME", f"MS+{day - 1}D", "BMS", "BME"]
    errors = {anchor: np.abs((dates - _in_months(months, anchor)).days) for anchor in anchors}
    best = min(anchors, key=lambda anchor: np.count_nonzero(errors[anchor]))
    return best, int(errors[best].max())


def _in_months(months: np.ndarray, anchor: str) -> pd.DatetimeIndex:
    """One date in each month, at the place that `anchor` names."""
    first, last = months.astype("datetime64[D]"), (months + 1).astype("datetime64[D]") - 1
    if anchor == "BMS":
        days = np.busday_offset(first, 0, roll="forward")
    elif anchor == "BME":
        days = np.busday_offset(last, 0, roll="backward")
    elif anchor == "ME":
        days = last
    else:
        days = np.minimum(first + int(anchor[3:-1] or 0), last)  # February has no 30th
    return pd.DatetimeIndex(days)


def _grid(start: pd.Timestamp | int, size: int, frequency: str) -> pd.Index:
    """`size` times at the given frequency, of which the first stands for `start`."""
    if not isinstance(start, pd.Timestamp):
        return pd.RangeIndex(start, start + size * int(frequency), int(frequency))
    wall = start.tz_localize(None)
    if monthly := MONTHLY.fullmatch(frequency):
        months = wall.to_numpy().astype("datetime64[M]") + int(monthly[1] or 1) * np.arange(size)
        dates = _in_months(months, frequency.lstrip("0123456789"))
    elif frequency == "B":
        day = wall.to_numpy().astype("datetime64[D]")
        dates = pd.DatetimeIndex(np.busday_offset(day, np.arange(size), roll="backward"))
    elif frequency.endswith("D"):
        dates = pd.date_range(wall.normalize(), periods=size, freq=frequency, unit=start.unit)
    else:
        return pd.date_range(start, periods=size, freq=frequency, unit=start.unit)
    times = (dates + (wall - wall.normalize())).as_unit(start.unit)
    return times.tz_localize(start.tz, ambiguous=np.ones(size, bool), nonexistent="shift_forward")


def _long_breaks(times: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """The weekdays in those breaks between trading days that are too long to be holidays."""
    days = times.tz_localize(None).to_numpy().astype("datetime64[D]")
    gaps = np.busday_count(days[:-1], days[1:])
    breaks = [_grid(times[i], gaps[i], "B")[1:] for i in np.flatnonzero(gaps > LONGEST_HOLIDAY + 1)]
    return breaks[0].append(breaks[1:])


def _describe(frequency: str) -> tuple[str, int]:
    """A frequency's name and season."""
    if frequency.isdigit():
        return "numbered steps" if frequency == "1" else f"steps of {frequency}", 1
    if frequency == "B":
        return "trading days", 5
    if monthly := MONTHLY.fullmatch(frequency):
        months = int(monthly[1] or 1)
        name = f"every {months} months" if months % 12 else f"every {months // 12} years"
        return KNOWN_MONTHS.get(months, name), 1 if 12 % months else 12 // months
    step = pd.Timedelta(frequency if frequency[0].isdigit() else f"1{frequency}")
    if step in KNOWN_STEPS:
        return KNOWN_STEPS[step]
    cycle = DAY if step >= pd.Timedelta(minutes=1) else pd.Timedelta(minutes=1)
    season = 1 if cycle % step else cycle // step
    for unit in ("day", "hour", "minute", "second"):
        count, rest = divmod(step, pd.Timedelta(**{f"{unit}s": 1}))
        if not rest:
            return f"every {unit}" if count == 1 else f"every {count} {unit}s", season
    return f"every {step.total_seconds():g} seconds", 1


def _show(time: object) -> str:
    return str(time).removesuffix(" 00:00:00")
