"""Recurrent neural networks, written from their equations.

Importing the package registers its cells and layers, so that `.keras` files that hold them load.
"""

from rnn_tutorial import datasets
from rnn_tutorial.cells import Cell, ElmanCell, GatedCell, GRUCell, LSTMCell, ResetAfterGRUCell
from rnn_tutorial.inspection import gradient_flow, trace
from rnn_tutorial.layers import GRU, LSTM, Elman, Recurrent, from_keras, to_keras

__all__ = [
    "GRU",
    "LSTM",
    "Cell",
    "Elman",
    "ElmanCell",
    "GRUCell",
    "GatedCell",
    "LSTMCell",
    "Recurrent",
    "ResetAfterGRUCell",
    "datasets",
    "from_keras",
    "gradient_flow",
    "to_keras",
    "trace",
]
