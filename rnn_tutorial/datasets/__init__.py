"""Real series that ship with the course, and tasks that are generated from a seed."""

from rnn_tutorial.datasets.memory import recall_cue
from rnn_tutorial.datasets.real import airline, el_nino, sp500, weather
from rnn_tutorial.datasets.systems import narma10, second_order

__all__ = ["airline", "el_nino", "narma10", "recall_cue", "second_order", "sp500", "weather"]
