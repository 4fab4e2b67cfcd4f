"""Time our layers beside Keras's and PyTorch's, and print Markdown tables.

All contenders run in one process and take turns, so that a noisy minute hits them all alike.
"""

import json
import subprocess
import sys
from statistics import geometric_mean, median
from typing import Annotated

import numpy as np
import typer
from contenders import NAMES, Shape, jobs
from measuring import peak_megabytes, take_turns, timed
from tables import header, row

TUNED_ON = [
    Shape(3, 50, 60, 1, 32, 100),
    Shape(1, 256, 100, 64, 64, 16),
    Shape(1, 32, 1000, 2, 32, 40),
]
TINY = [Shape(1, 4, 1, 1, 1, 300)]
OTHERS = [Shape(2, 100, 30, 10, 128, 24), Shape(1, 20, 8, 3, 16, 200), Shape(1, 150, 200, 5, 3, 24)]
LONG = Shape(1, 32, 10_000, 2, 32, 2)


def steps(cells: list[str], rounds: int) -> None:
    header("Milliseconds a batch", "Job", "Cell", "Shape", *NAMES, "x Keras", "x fastest")
    for cell in cells:
        leads = []
        for shape in TUNED_ON + TINY + OTHERS:
            built = {name: jobs(name, cell, shape) for name in NAMES}
            for job in ["train", "predict"] + ["stream"] * (shape in TUNED_ON[:2]):
                ours, *peers = take_turns({n: built[n][job] for n in NAMES}, rounds).values()
                ms = [1000 * seconds for seconds in (ours, *peers)]
                row(job, cell, shape, *ms, f"{peers[0] / ours:.1f}", f"{min(peers) / ours:.1f}")
                if job == "train" and shape in TUNED_ON:
                    leads.append(min(peers) / ours)
        row("train", cell, "geometric mean of the first three", *[""] * 5, geometric_mean(leads))


def airline(rounds: int) -> None:
    import keras

    import rnn_tutorial as rt
    from rnn_tutorial.forecasting import classic

    series = rt.datasets.airline()
    scaled = ((series - series.min()) / np.ptp(series)).to_numpy("float32")

    def plain() -> None:
        model = keras.Sequential([keras.Input((1, 1)), keras.layers.LSTM(4), keras.layers.Dense(1)])
        model.compile("adam", "mse")
        model.fit(scaled[:94, None, None], scaled[1:95], epochs=100, batch_size=1, verbose=0)

    def ours() -> None:
        classic.airline(series, as_published=True)

    seconds = take_turns({"ours": timed(ours), "Keras": timed(plain)}, rounds)
    header("Airline pipeline in seconds, compiling included", *seconds, "x Keras")
    row(*seconds.values(), seconds["Keras"] / seconds["ours"])


def fresh_processes() -> None:
    columns = ("Shape", "Contender", "First batch, s", "Peak MB after 1 epoch", "after 5")
    header("One LSTM model in a fresh process", *columns)
    for shape in TUNED_ON[0]._replace(batches=1), LONG._replace(time=1000), LONG:
        for name in NAMES:
            command = [sys.executable, __file__, "--child", json.dumps([name, shape])]
            done = subprocess.run(command, capture_output=True, text=True, check=True)
            row(shape, name, *json.loads(done.stdout))


def measure_this_process(name: str, shape: list[int]) -> None:
    train = jobs(name, "LSTM", Shape(*shape))["train"]
    first, early = train() * shape[-1], peak_megabytes()
    later = median(train() for _ in range(4))
    print(json.dumps([first - later * (shape[-1] - 1), early, peak_megabytes()]))


def main(
    cell: Annotated[list[str] | None, typer.Option(help="Elman, LSTM or GRU; default all.")] = None,
    rounds: Annotated[int, typer.Option(help="Timed turns for each contender.")] = 3,
    child: Annotated[str, typer.Option(hidden=True)] = "",
) -> None:
    if child:
        return measure_this_process(*json.loads(child))
    fresh_processes()  # first, because a child inherits its parent's peak memory
    steps(cell or ["LSTM", "GRU", "Elman"], rounds)
    airline(rounds)


if __name__ == "__main__":
    typer.run(main)
