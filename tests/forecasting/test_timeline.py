import dataclasses
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rnn_tutorial.forecasting.timeline import Timeline, regularise


def dates(start, freq, tz=None):
    return pd.date_range(start, periods=48, freq=freq, tz=tz, name="when")


def series(index):
    return pd.Series(np.arange(len(index), dtype=float), index, name="y")


GRIDS = [
    (dates("2020-01-01", "MS"), "monthly", 12),
    (dates("2020-01-31", "ME"), "monthly", 12),
    (dates("2020-01-01", "MS") + pd.Timedelta(days=14, hours=12), "monthly", 12),
    (dates("2020-01-01", "BME"), "monthly", 12),
    (dates("2020-01-01", "BMS"), "monthly", 12),
    (dates("2020-01-01", "MS", "Europe/Berlin"), "monthly", 12),
    (dates("2020-02-01", "QS-FEB"), "quarterly", 4),
    (dates("2020-03-31", "QE"), "quarterly", 4),
    (dates("1700-01-01", "YS"), "yearly", 1),
    (dates("1950-06-30", "YE-JUN"), "yearly", 1),
    (dates("1900-01-01", "5YS"), "every 5 years", 1),
    (dates("2020-01-03", "W-FRI"), "weekly", 52),
    (dates("2020-01-03", "28D"), "every 28 days", 1),
    (dates("2020-01-03", "30D"), "every 30 days", 1),
    (dates("2020-03-01", "D"), "daily", 7),
    (dates("2020-03-01", "D", "America/New_York"), "daily", 7),
    (dates("2020-03-01", "D", "UTC").tz_convert("America/New_York"), "daily", 7),
    (dates("2020-10-24", "h", "Europe/Berlin"), "hourly", 24),
    (dates("2020-01-01", "15min"), "every 15 minutes", 96),
    (dates("2020-01-01", "s"), "every second", 60),
    (dates("2020-01-01", "100ms"), "every 0.1 seconds", 1),
    (pd.period_range("2020-01", periods=48, freq="M"), "monthly", 12),
    (pd.period_range("2020Q1", periods=48, freq="Q-MAR"), "quarterly", 4),
    (pd.period_range("2020-01-01", periods=48, freq="W"), "weekly", 52),
    (pd.RangeIndex(48), "numbered steps", 1),
    (pd.Index(np.arange(1780, 2020, 5), name="year"), "steps of 5", 1),
]


@pytest.mark.parametrize(("index", "name", "season"), GRIDS)
@settings(derandomize=True, deadline=None, max_examples=5)
@given(dropped=st.sets(st.integers(1, 38), max_size=6), seed=st.integers(0, 99))
def test_a_shuffled_grid_with_holes_is_restored_and_continued(index, name, season, dropped, seed):
    full = series(index[:40])
    kept = full.drop(full.index[sorted(dropped)])
    regular, timeline = regularise(kept.sample(frac=1, random_state=seed))
    pd.testing.assert_series_equal(regular, kept.reindex(full.index), check_freq=False)
    assert (timeline.name, timeline.season, timeline.missing_times) == (name, season, len(dropped))
    saved = Timeline(**json.loads(json.dumps(dataclasses.asdict(timeline))))
    assert saved.future(regular.index, 8).tolist() == index[40:].tolist()
    assert saved.future(regular.index, 8).dtype == index.dtype


def test_the_thirtieth_survives_february():
    regular, timeline = regularise(
        series(pd.to_datetime(["2022-12-30", "2023-01-30", "2023-02-28"]))
    )
    assert timeline.future(regular.index, 1)[0] == pd.Timestamp("2023-03-30")


def test_a_month_end_moved_by_a_holiday_keeps_its_date():
    index = pd.to_datetime(["2023-12-29", "2024-01-31", "2024-02-29", "2024-03-28"])
    regular, timeline = regularise(series(index))
    assert regular.index.equals(index)
    assert timeline.future(index, 1)[0] == pd.Timestamp("2024-04-30")


def test_weekends_and_holidays_are_not_gaps():
    index = pd.bdate_range("2024-01-01", "2024-03-01").delete([10, 30, 31])
    regular, timeline = regularise(series(index))
    assert regular.index.equals(index)
    assert timeline == Timeline("B", "trading days", 5, 0, 0)
    assert timeline.future(index, 1)[0] == pd.Timestamp("2024-03-04")


def test_a_long_break_in_trading_is_a_gap():
    index = pd.bdate_range("2024-01-01", periods=60).delete(3)
    regular, timeline = regularise(series(index.delete(range(20, 35))))
    assert regular.index.equals(index)
    assert timeline.missing_times == 15


def test_empty_cells_are_counted_apart_and_the_input_is_untouched():
    table = pd.DataFrame({"a": [1, np.nan, 3], "b": [np.nan, np.nan, 1]}, index=[4, 1, 2])
    regular, timeline = regularise(table)
    assert (timeline.missing_times, timeline.empty_cells, regular.shape) == (1, 3, (4, 2))
    assert table.index.tolist() == [4, 1, 2]


def test_an_index_of_date_objects_is_understood():
    assert regularise(series(pd.Index(dates("2020-01-01", "D").date)))[1].name == "daily"


@pytest.mark.parametrize(
    ("index", "message"),
    [
        (pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-02"]), "2020-01-02 occurs more"),
        (pd.to_datetime(["2020-01-01", None]), "needs exactly one time"),
        (dates("2020-01-01", "7D").insert(0, pd.Timestamp("2020-01-10")), "to 2020-01-10"),
        (dates("2020-01-01", "MS").insert(0, pd.Timestamp("2020-03-17")), "to 2020-03-17"),
        (dates("2020-01-01", "s").insert(0, pd.Timestamp("2200-01-01")), "gap .* to 2200-01-01"),
        (dates("2020-01-01", "B").insert(0, pd.Timestamp("2202-01-04")), "gap .* to 2202-01-04"),
        (pd.Index([1, 2, 3, 10**15]), "from 3 to 1000000000000000"),
        (pd.Index(["a", "b"]), "pd.to_datetime"),
        (pd.Index([0.1, 0.2]), "reset_index"),
        (pd.RangeIndex(1), "at least 2 rows"),
    ],
)
def test_refusals_name_the_cause(index, message):
    with pytest.raises(ValueError, match=message):
        regularise(series(index))


def test_future_refuses_another_kind_of_index():
    with pytest.raises(ValueError, match="same kind"):
        Timeline("MS", "monthly", 12).future(pd.RangeIndex(5), 1)
