"""Choose a recurrent layer by name, and stop a training run that has gone wrong."""

from typing import Any

import keras
import numpy as np

from rnn_tutorial.layers import GRU, LSTM, Elman

_LAYERS = {
    "elman": (keras.layers.SimpleRNN, Elman),
    "lstm": (keras.layers.LSTM, LSTM),
    "gru": (keras.layers.GRU, GRU),
}


def recurrent_layer(cell: str, units: int, custom: bool = True, **options: Any) -> keras.Layer:
    """Make an "elman", "lstm" or "gru" layer: ours if `custom`, otherwise Keras's."""
    if cell not in _LAYERS:
        raise ValueError(f"`cell` must be one of {', '.join(_LAYERS)}. Received: {cell!r}")
    return _LAYERS[cell][custom](units, **options)


class StopOnNaN(keras.callbacks.Callback):
    """Raise an error that explains a NaN loss, where Keras would carry on."""

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if not np.isfinite(logs["loss"]):
            raise FloatingPointError(
                f"Training stopped in epoch {epoch + 1}: the loss became {logs['loss']}. Look for "
                "extreme values in the data, or lower the learning rate."
            )
