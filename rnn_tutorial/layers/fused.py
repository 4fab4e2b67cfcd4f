"""Move weights between our one-array-per-gate layout and Keras's fused one.

Keras keeps a cell's gates side by side in three arrays: kernel, recurrent kernel and bias.
"""

import keras
import numpy as np
from keras import ops

from rnn_tutorial.cells import Cell, GRUCell


def fuse(cell: Cell, weights: list[np.ndarray]) -> list[np.ndarray]:
    """Turn our cell's weights, listed as by `get_weights`, into Keras's arrays."""
    named = dict(zip((weight.name for weight in cell.weights), weights, strict=True))
    fused = [
        np.concatenate([_sign(cell, name) * named[name] for name in group], axis=-1)
        for group in _groups(cell)
    ]
    if cell.use_bias and len(cell.biases) > len(cell.kernels):  # two biases a gate: two rows
        fused[-1] = fused[-1].reshape(2, -1)
    return fused


def split(cell: Cell, fused: list[np.ndarray]) -> list[np.ndarray]:
    """Turn Keras's arrays into our cell's weights, listed as for `set_weights`."""
    arrays = [*fused[:2], *(bias.ravel() for bias in fused[2:])]
    return [
        _sign(cell, name) * block
        for group, array in zip(_groups(cell), arrays, strict=True)
        for name, block in zip(group, np.split(array, len(group), axis=-1), strict=True)
    ]


def require_same_meaning(cell: Cell) -> None:
    """Refuse a built cell whose options would mean something else in the other layout.

    Users can write their own activations, regularisers and constraints, so each is tried on
    random numbers instead of being looked up in a list.
    """
    rng = np.random.default_rng(0)
    if isinstance(cell, GRUCell):
        a = ops.convert_to_tensor(rng.normal(scale=3, size=(1, 50)), "float32")
        gate = cell.recurrent_activation
        if not np.allclose(gate(-a), 1 - gate(a), atol=1e-5):
            raise ValueError(
                "Cannot convert this GRU: with reset_after=False the update gate changes sign, "
                "which needs a `recurrent_activation` with s(-a) = 1 - s(a), such as sigmoid."
            )

    blocks = [rng.normal(scale=3, size=weight.shape).astype("float32") for weight in cell.weights]
    fused = fuse(cell, blocks)
    named = dict(zip((weight.name for weight in cell.weights), blocks, strict=True))
    for n, group in enumerate(_groups(cell)):
        kind = ("kernel", "recurrent", "bias")[n]
        whole = ops.convert_to_tensor(fused[n])
        parts = {name: ops.convert_to_tensor(named[name]) for name in group}
        if penalty := getattr(cell, f"{kind}_regularizer"):
            _require_close(penalty(whole), sum(map(penalty, parts.values())), f"{kind}_regularizer")
        if limit := getattr(cell, f"{kind}_constraint"):
            limited = named | {name: np.asarray(limit(part)) for name, part in parts.items()}
            _require_close(limit(whole), fuse(cell, [*limited.values()])[n], f"{kind}_constraint")


def _require_close(fused: keras.KerasTensor, by_gate: keras.KerasTensor, option: str) -> None:
    if not np.allclose(fused, by_gate, rtol=1e-4, atol=1e-6):
        raise ValueError(
            f"Cannot convert: this `{option}` acts differently on Keras's fused weights and on "
            "our separate gates, so training would change. Remove it and convert again."
        )


def _groups(cell: Cell) -> list[tuple[str, ...]]:
    groups = [cell.kernels, cell.recurrent_kernels]
    return [*groups, cell.biases] if cell.use_bias else groups


def _sign(cell: Cell, name: str) -> int:
    # The textbook's z is Keras's 1 - z, and 1 - sigmoid(a) = sigmoid(-a).
    return -1 if isinstance(cell, GRUCell) and name.endswith("_z") else 1
