import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rnn_tutorial as rt


def patterns(count, units, seed=0):
    return np.random.default_rng(seed).choice([-1, 1], (count, units))


@given(st.integers(2, 40), st.integers(1, 12), st.sampled_from(["hebbian", "pseudo-inverse"]))
def test_energy_falls_until_no_single_flip_would_lower_it(units, count, rule):
    net = rt.Hopfield(units, rule).store(patterns(count, units))
    path = net.settle(patterns(5, units, seed=1))
    energy = net.energy(path)
    assert (np.diff(energy, axis=0) <= 1e-9).all()
    neighbours = path[-1][:, None] * (1 - 2 * np.eye(units))
    assert (net.energy(neighbours) >= energy[-1][:, None] - 1e-8).all()


def test_hebbian_weights_by_hand_and_storing_in_two_goes():
    net = rt.Hopfield(3).store([1, 1, -1]).store([[1, -1, -1]])
    np.testing.assert_allclose(3 * net.W, [[0, 0, -2], [0, 0, 0], [-2, 0, 0]])


@pytest.mark.parametrize(
    ("rule", "load", "recalls"),
    [("hebbian", 0.1, True), ("hebbian", 0.2, False), ("pseudo-inverse", 0.2, True)],
)
def test_capacity(rule, load, recalls):
    stored = patterns(round(load * 1000), 1000)
    probes = stored[:20] * np.where(np.arange(1000) < 50, -1, 1)
    overlap = (rt.Hopfield(1000, rule).store(stored).recall(probes) * stored[:20]).mean()
    assert overlap > 0.98 if recalls else overlap < 0.7


def test_synchronous_updates_can_cycle_where_one_at_a_time_settles():
    net = rt.Hopfield(2).store([1, 1])
    assert net.settle([1, -1], synchronous=True, sweeps=2).tolist() == [[1, -1], [-1, 1], [1, -1]]
    assert abs(net.recall([1, -1]).sum()) == 2


def test_a_probe_gives_the_same_alone_and_in_a_batch():
    net, probes = rt.Hopfield(50).store(patterns(9, 50)), patterns(6, 50, seed=1)
    assert (net.recall(probes) == [net.recall(probe) for probe in probes]).all()


@pytest.mark.parametrize(
    ("bad", "way"), [([0, 1, 1, 0], r"2 \* x - 1"), (np.ones((1, 2, 2)), "flatten")]
)
def test_refusals_give_the_way_to_convert(bad, way):
    with pytest.raises(ValueError, match=way):
        rt.Hopfield(4).store(bad)
