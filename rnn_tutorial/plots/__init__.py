"""The figures that chapters share, in one style. Each takes an `ax` and returns it."""

from rnn_tutorial.plots.charts import forecasts, gate_map, lines, outlook, over_seeds, raster
from rnn_tutorial.plots.diagrams import (
    feedback_paths,
    gru_cell,
    lstm_cell,
    reservoir,
    rolling_origin,
    stack,
    two_directions,
    unrolled,
    windows,
)
from rnn_tutorial.plots.source import show_source
from rnn_tutorial.plots.style import COLOURS, use_style

__all__ = [
    "COLOURS",
    "feedback_paths",
    "forecasts",
    "gate_map",
    "gru_cell",
    "lines",
    "lstm_cell",
    "outlook",
    "over_seeds",
    "raster",
    "reservoir",
    "rolling_origin",
    "show_source",
    "stack",
    "two_directions",
    "unrolled",
    "use_style",
    "windows",
]
