"""Run the two classic pipelines at full length, over three seeds."""

from tables import header, row

import rnn_tutorial as rt
from rnn_tutorial.forecasting import classic

RUNS = {
    "Airline, as published": lambda seed: classic.airline(AIRLINE, as_published=True, seed=seed),
    "Airline, no leak": lambda seed: classic.airline(AIRLINE, seed=seed),
    "Airline, repaired": lambda seed: classic.airline_repaired(AIRLINE, seed=seed),
    "Stacked, S&P 500": lambda seed: classic.stacked(rt.datasets.sp500(), seed=seed),
}
AIRLINE = rt.datasets.airline()

if __name__ == "__main__":
    header("One-step RMSE, seeds 0 to 2", "Pipeline", "Train", "Test", "Baselines on the test")
    for name, run in RUNS.items():
        scores = [run(seed).scores.xs("RMSE", axis=1, level=1) for seed in range(3)]
        ours = [", ".join(f"{s.loc['network', part]:.1f}" for s in scores) for part in scores[0]]
        rivals = scores[0]["test"].drop("network").items()
        row(name, *ours, "; ".join(f"{rival} {rmse:.1f}" for rival, rmse in rivals))
