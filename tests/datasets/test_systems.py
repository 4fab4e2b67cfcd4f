import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from rnn_tutorial.datasets import narma10, second_order


@given(st.integers(0, 999))
def test_the_second_order_equation_holds(seed):
    u, y = (pd.Series(a[:, 0]) for a in second_order(200, seed))
    expected = 0.1 + 0.6 * u**3 + 0.4 * y * (1 + y.shift())
    np.testing.assert_allclose(y[2:], expected[1:-1])


def test_narma_stays_finite_and_its_equation_holds_on_a_draw_that_would_diverge():
    u, y = (pd.Series(a[:, 0]) for a in narma10(20_000, seed=4))
    expected = 0.1 + 1.5 * u * u.shift(9) + y * (0.3 + 0.05 * y.rolling(10).sum())
    np.testing.assert_allclose(y[10:], expected[9:-1])
    assert y.max() < 1.5 and (u != np.random.default_rng(4).uniform(0, 0.5, 20_100)[100:]).any()
