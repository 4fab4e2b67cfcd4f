"""Real series that ship with the course, and tasks that are generated from a seed."""

from rnn_tutorial.datasets.chaos import double_pendulum, lorenz, mackey_glass
from rnn_tutorial.datasets.memory import recall_cue
from rnn_tutorial.datasets.real import airline, el_nino, sp500, weather
from rnn_tutorial.datasets.spiking import same_or_different, warped_templates
from rnn_tutorial.datasets.systems import narma10, second_order

__all__ = [
    "airline",
    "double_pendulum",
    "el_nino",
    "lorenz",
    "mackey_glass",
    "narma10",
    "recall_cue",
    "same_or_different",
    "second_order",
    "sp500",
    "warped_templates",
    "weather",
]
