"""One model, built four ways, behind one interface for timing."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

NAMES = ("ours", "Keras", "Keras tuned", "PyTorch")


class Shape(NamedTuple):
    """Recurrent layers, with dropout of 0.2 after each if there are several, then Dense(1)."""

    layers: int
    units: int
    time: int
    features: int
    batch: int
    batches: int  # in one timed epoch

    def __str__(self) -> str:
        return f"{self.layers} x {self.units} ({self.time}, {self.features}, {self.batch})"


def jobs(name: str, cell: str, shape: Shape) -> dict[str, Callable[[], float]]:
    """Give "train", "predict" and "stream": each does some steps and returns seconds a step."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(shape.batch * shape.batches, shape.time, shape.features))
    x = x.astype("float32")
    build = _torch_jobs if name == "PyTorch" else _keras_jobs
    return build(name, cell, shape, x, x[:, -1, :1].copy())


def _each(steps: int, work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) / steps


def _keras_jobs(name: str, cell: str, shape: Shape, x: np.ndarray, y: np.ndarray) -> dict:
    import keras

    def build(start: Any, **options: Any) -> keras.Model:
        if name == "ours":
            import rnn_tutorial as rt

            layer = getattr(rt, cell)
        else:
            layer = getattr(keras.layers, cell.replace("Elman", "SimpleRNN"))
        if name == "Keras tuned" and cell != "Elman":
            options["use_cudnn"] = False  # otherwise Keras declines to use XLA
        model = keras.Sequential([start])
        for n in range(shape.layers):
            model.add(layer(shape.units, return_sequences=n < shape.layers - 1, **options))
            if shape.layers > 1:
                model.add(keras.layers.Dropout(0.2))
        model.add(keras.layers.Dense(1))
        tuned = {"jit_compile": True, "steps_per_execution": shape.batches}
        model.compile("adam", "mse", **(tuned if name == "Keras tuned" else {}))
        return model

    model = build(keras.Input(x.shape[1:]))
    stream = build(keras.Input((1, shape.features), batch_size=1), stateful=True)
    # Keras unrolls the steps of one execution when it predicts, so more only adds compile time.
    predictor = build(keras.Input(x.shape[1:]))
    predictor.steps_per_execution = min(predictor.steps_per_execution, 8)

    def train() -> float:
        marks: list[float] = []  # time the epoch: a long run pays for fit's set-up only once

        def mark(*_: Any) -> None:
            marks.append(time.perf_counter())

        timer = keras.callbacks.LambdaCallback(on_epoch_begin=mark, on_epoch_end=mark)
        model.fit(x, y, batch_size=shape.batch, verbose=0, callbacks=[timer])
        return (marks[1] - marks[0]) / shape.batches

    return {
        "train": train,
        "predict": lambda: _each(shape.batches, lambda: predictor.predict(x, shape.batch, 0)),
        "stream": lambda: _each(
            100, lambda: [stream.predict_on_batch(x[:1, :1]) for _ in range(100)]
        ),
    }


def _torch_jobs(name: str, cell: str, shape: Shape, x: np.ndarray, y: np.ndarray) -> dict:
    import torch

    torch.set_flush_denormal(True)  # as TensorFlow does; long sequences are slower without
    rate = 0.2 * (shape.layers > 1)
    rnn = getattr(torch.nn, cell.replace("Elman", "RNN"))(
        shape.features, shape.units, shape.layers, batch_first=True, dropout=rate
    )
    head = torch.nn.Sequential(torch.nn.Dropout(rate), torch.nn.Linear(shape.units, 1))
    model = torch.nn.ModuleList([rnn, head])
    optimizer = torch.optim.Adam(model.parameters(), fused=True)
    inputs, targets = torch.from_numpy(x), torch.from_numpy(y)

    def train() -> None:
        model.train()
        for rows in torch.randperm(len(x)).split(shape.batch):
            optimizer.zero_grad()
            prediction = head(rnn(inputs[rows])[0][:, -1])
            torch.nn.functional.mse_loss(prediction, targets[rows]).backward()
            optimizer.step()

    @torch.inference_mode()
    def predict() -> None:
        model.eval()
        torch.cat([head(rnn(batch)[0][:, -1]) for batch in inputs.split(shape.batch)]).numpy()

    @torch.inference_mode()
    def stream() -> None:
        model.eval()
        state = None
        for _ in range(100):
            output, state = rnn(torch.from_numpy(x[:1, :1]), state)
            head(output[:, -1]).numpy()

    return {
        "train": lambda: _each(shape.batches, train),
        "predict": lambda: _each(shape.batches, predict),
        "stream": lambda: _each(100, stream),
    }
