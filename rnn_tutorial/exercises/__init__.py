"""The checks behind the chapters' exercises. The other files here give away the answers."""

from rnn_tutorial.exercises import cells, classics, forecasting, gradients, reservoirs  # noqa: F401 (they register)
from rnn_tutorial.exercises.checking import EXERCISES, check, solution

__all__ = ["EXERCISES", "check", "solution"]
