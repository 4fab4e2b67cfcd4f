"""Score the learning rules on two systems, and measure what a step of each costs."""

import time

import keras
import numpy as np
from sklearn.linear_model import LinearRegression
from tables import header, row

import rnn_tutorial as rt
from rnn_tutorial.forecasting.windows import windows
from rnn_tutorial.training.learner import RULES

SEEDS = range(5)  # the defaults were chosen on seeds from 100 up
SYSTEMS = {  # the generator, the target's centre and scale, and the cell's radius and input weights
    "second order": (rt.datasets.second_order, 0.22, 5, 0.3, 0.7),
    "NARMA-10": (rt.datasets.narma10, 0.38, 1, 0.8, 0.1),
}


def task(system: str, steps: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    generate, centre, scale, *_ = SYSTEMS[system]
    u, y = generate(steps, seed)
    return 4 * u - 1, scale * (y - centre)


def new_cell(system: str, seed: int, units: int = 20) -> keras.Layer:
    keras.utils.set_random_seed(seed)
    radius, input_size = SYSTEMS[system][-2:]
    return rt.FullyRecurrentCell(
        units,
        outputs=1,
        kernel_initializer=keras.initializers.RandomNormal(stddev=input_size),
        recurrent_initializer=keras.initializers.Orthogonal(radius),
        bias_initializer=keras.initializers.RandomNormal(stddev=0.5),
    )


def nmse(learner: rt.Learner, x: np.ndarray, y: np.ndarray) -> float:
    return float(np.mean((learner.predict(x) - y)[50:] ** 2) / y[50:].var())


def one_run(system: str, rule: str, seed: int) -> tuple[float, float]:
    """Give the final held-out error, and the samples that it took to get under 0.01."""
    (x, y), test = task(system, 100_000, seed), task(system, 2000, 1000 + seed)
    learner, needed = rt.Learner(new_cell(system, seed), rule), np.inf
    try:
        if rule == "batch-aprl":
            return nmse(learner.fit(x[:3000], y[:3000]), *test), needed
        ends = np.geomspace(50, len(x), 30).round().astype(int)
        for start, end in zip([0, *ends], ends, strict=False):
            if (error := nmse(learner.partial_fit(x[start:end], y[start:end]), *test)) < 0.01:
                needed = min(needed, end)
    except FloatingPointError:
        return np.inf, np.inf
    return error, needed


def accuracy(system: str) -> None:
    header(f"{system}: held-out NMSE", "Rule", "Median", "Worst", "Samples to 0.01, by seed")
    (x, y), (x_test, y_test) = task(system, 100_000, 0), task(system, 2000, 1000)
    line = LinearRegression().fit(windows(x, 10)[0][..., 0], y[10:])
    row("linear fit", 1 - line.score(windows(x_test, 10)[0][..., 0], y_test[10:]), "", "")
    for rule in RULES:
        errors, needed = np.transpose([one_run(system, rule, seed) for seed in SEEDS])
        samples = ", ".join(f"{n:.0f}" if np.isfinite(n) else "-" for n in needed)
        row(rule, np.median(errors), errors.max(), samples)


def cost() -> None:
    sizes = 8, 16, 32, 50
    header(
        "Steps a second, by units", "Rule", "Cell", *map(str, sizes), "Power, 32 to 50", "Theory"
    )
    x, y = task("second order", 2048, 0)
    theory = {"bptt": 2, "rtrl": 4, "ekf": 4, "decoupled-ekf": 4, "aprl": 2, "bpdc": 2}
    for rule, power in theory.items():
        speeds = []
        for units in sizes:
            cell = (
                new_cell("second order", 0, units)
                if rule in ("aprl", "bpdc")
                else rt.ElmanCell(units)
            )
            learner = rt.Learner(cell, rule).partial_fit(x[:1], y[:1])  # this compiles it
            steps = 256 if rule == "ekf" and units > 16 else len(x)
            start = time.perf_counter()
            learner.partial_fit(x[:steps], y[:steps])
            speeds.append(steps / (time.perf_counter() - start))
        measured = np.log(speeds[-2] / speeds[-1]) / np.log(sizes[-1] / sizes[-2])
        row(rule, type(cell).__name__, *(f"{s:,.0f}" for s in speeds), f"{measured:.1f}", power)


if __name__ == "__main__":
    cost()
    for name in SYSTEMS:
        accuracy(name)
