"""Reservoirs on the published tasks, as medians over five reservoirs.

The settings were chosen on reservoirs and data with seeds from 100 up, and for the weather on the
training span.
"""

import numpy as np
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from tables import header, row

import rnn_tutorial as rt
from rnn_tutorial.datasets.chaos import LORENZ_DT, LORENZ_LYAPUNOV_TIME
from rnn_tutorial.reservoir.measures import valid_steps

MACKEY_GLASS = {"units": 1000, "input_scaling": 0.2, "bias_scaling": 0.15, "ridge": 1e-20}
LORENZ = {
    "units": 1500,
    "spectral_radius": 0,
    "input_scaling": 0.33,
    "bias_scaling": 1.3,
    "ridge": 1e-28,
}
NOISY_LORENZ = {
    "units": 300,
    "input_scaling": 0.35,
    "bias_scaling": 1,
    "leak_rate": 0.5,
    "ridge": 1e-5,
}
WEATHER = {
    "units": 200,
    "spectral_radius": 0.85,
    "input_scaling": 0.1,
    "leak_rate": 0.3,
    "ridge": 1,
}


def mackey_glass(settings: dict, seed: int, starts: int = 50) -> float:
    """NRMSE at free-running step 84, after training on 3,000 steps."""
    train = np.tanh(rt.datasets.mackey_glass(3001, seed=seed) - 1)
    model = rt.EchoStateNetwork(**settings, washout=500, seed=seed).fit(train[:-1], train[1:])
    y = rt.datasets.mackey_glass(1000 + 200 * starts, seed=1000 + seed)
    origins = 1000 + 200 * np.arange(starts)
    guesses = [model.generate(np.tanh(y[t - 1000 : t] - 1), 84)[-1] for t in origins]
    return float(np.sqrt(np.mean((np.arctanh(guesses) + 1 - y[origins + 83]) ** 2) / y.var()))


def lorenz(settings: dict, seed: int, noise: float = 0, starts: int = 30) -> float:
    """The median valid time in Lyapunov times, after training on 10,000 steps."""
    train, test = (
        rt.datasets.lorenz(n, seed=s) for n, s in [(10_001, seed), (33_000, 1000 + seed)]
    )
    train, test = ((each - train.mean(axis=0)) / train.std(axis=0) for each in (train, test))
    rng = np.random.default_rng(seed)
    train, seen = (each + noise * rng.normal(size=each.shape) for each in (train, test))
    model = rt.EchoStateNetwork(**settings, standardize=False, seed=seed).fit(train[:-1], train[1:])
    steps = [
        valid_steps(model.generate(seen[t - 200 : t], 2400), test[t : t + 2400])
        for t in 1000 * np.arange(1, starts + 1)
    ]
    return float(np.median(steps) * LORENZ_DT / LORENZ_LYAPUNOV_TIME)


def weather(settings: dict, seed: int, end: int | None = None) -> np.ndarray:
    """Temperature MAE at 1 to 24 hours, for the reservoir, persistence and yesterday."""
    table = rt.datasets.weather()[:end]
    angle = 2 * np.pi * table.index.hour.to_numpy() / 24
    x, split = np.c_[table.ffill(), np.sin(angle), np.cos(angle)], round(0.8 * len(table))
    model = rt.EchoStateNetwork(**settings, seed=seed).fit(x[: split - 1], x[1:split, :3])
    misses = []
    for t in range(split, len(x) - 24, 5):
        guess = model.generate(x[t - 200 : t], 24, known=x[t : t + 24, 3:])[:, 0]
        guesses = np.array([guess, np.full(24, x[t - 1, 0]), x[t - 24 : t, 0]])
        misses.append(abs(guesses - table["temp"].to_numpy()[t : t + 24]))
    return np.nanmean(misses, axis=0)


def templates(seed: int, liquid: bool = True) -> float:
    """Maass et al.'s error: FP/TP + FN/TN for each class's own detector, averaged."""
    trains, labels = rt.datasets.warped_templates(1500, seed)
    x = features(trains, seed, liquid)
    errors = []
    for wanted in (labels == n for n in range(10)):
        detector = LogisticRegression(C=10, max_iter=1000).fit(x[:1000], wanted[:1000])
        said, truth = detector.predict(x[1000:]), wanted[1000:]
        hits, rejections = (said & truth).sum(), (~said & ~truth).sum()
        errors.append((said & ~truth).sum() / hits + (~said & truth).sum() / rejections)
    return float(np.mean(errors))


def exclusive_or(seed: int, liquid: bool = True) -> float:
    trains, labels = rt.datasets.same_or_different(1500, seed)
    x = features(trains, seed, liquid)
    return RidgeClassifier().fit(x[:1000], labels[:1000]).score(x[1000:], labels[1000:])


def features(trains: list, seed: int, liquid: bool) -> np.ndarray:
    if liquid:
        return rt.LiquidStateMachine(40, seed=seed).transform(trains)
    return np.array([train.filtered() for train in trains])


if __name__ == "__main__":
    header("Five reservoirs", "Task", "Median", "Lowest", "Highest")
    for name, score in {
        "Mackey-Glass, NRMSE at step 84": lambda seed: mackey_glass(MACKEY_GLASS, seed),
        "Lorenz, Lyapunov times": lambda seed: lorenz(LORENZ, seed),
        "Lorenz with 1% noise": lambda seed: lorenz(NOISY_LORENZ, seed, noise=0.01),
        "Spike templates, error": templates,
        "The same with no liquid": lambda seed: templates(seed, liquid=False),
        "Exclusive or, accuracy": exclusive_or,
        "Exclusive or with no liquid": lambda seed: exclusive_or(seed, liquid=False),
    }.items():
        row(name, *np.quantile([score(seed) for seed in range(5)], [0.5, 0, 1]))

    mae = np.median([weather(WEATHER, seed) for seed in range(5)], axis=0)
    hours = [1, 2, 3, 6, 12, 18, 24]
    header("Temperature MAE in degrees F, by hours ahead", "Method", *map(str, hours), "Mean")
    for name, errors in zip(["Reservoir", "Persistence", "Yesterday"], mae, strict=True):
        row(name, *errors[np.array(hours) - 1], errors.mean())
    print(f"\nThe reservoir is best at {(mae.argmin(axis=0) == 0).sum()} of 24 horizons.")
