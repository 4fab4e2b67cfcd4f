"""Real series that ship with the course, and tasks that are generated from a seed."""

from rnn_tutorial.datasets.memory import recall_cue
from rnn_tutorial.datasets.real import airline, el_nino, sp500, weather

__all__ = ["airline", "el_nino", "recall_cue", "sp500", "weather"]
