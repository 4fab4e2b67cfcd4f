import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import RidgeClassifier

import rnn_tutorial as rt
from rnn_tutorial.reservoir import liquid
from rnn_tutorial.reservoir.spikes import Spikes, encode

SILENCE = Spikes(np.array([]), np.array([], int), 1, 1.0)


def test_with_no_input_the_liquid_is_silent():
    assert len(rt.LiquidStateMachine(1).run(SILENCE).times) == 0


@given(st.floats(15.2, 25))
def test_a_constant_current_gives_the_textbook_interval(current):
    times = rt.LiquidStateMachine(1, shape=(1,), background=current).run(SILENCE).times
    expected = 0.003 + 0.03 * np.log((current - 13.5) / (current - 15))
    np.testing.assert_allclose(np.diff(times), expected, atol=liquid.DT)


def test_a_synapse_acts_after_its_delay_and_tires():
    def replies(recovery):
        pair = rt.LiquidStateMachine(1, shape=(2,))
        pair.senders, pair.receivers, pair.W_in = (
            np.array([0]),
            np.array([1]),
            np.array([[40.0, 0]]),
        )
        pair.synapses = np.array([[0.5, recovery, 1e-6, 70, 10]])  # U, D, F, A, delay in steps
        out = pair.run(Spikes(np.arange(5) * 0.1, np.zeros(5, int), 1, 0.5))
        return [out.times[out.channels == unit] for unit in (0, 1)]

    sent, fresh = replies(recovery=1e-6)
    assert len(sent) == len(fresh) == 5 and (fresh - sent > 10 * liquid.DT).all()
    assert len(replies(recovery=100)[1]) < 3


def test_the_wiring_follows_the_recipe():
    machine = rt.LiquidStateMachine(40, shape=(15, 6, 6))
    places = np.argwhere(np.ones((15, 6, 6)))
    distance = np.linalg.norm(places[machine.senders] - places[machine.receivers], axis=1)
    assert machine.kind.mean() == 0.2 and distance.min() == 1 and np.mean(distance > 4) < 0.05
    assert ((machine.synapses[:, 3] < 0) == machine.kind[machine.senders]).all()
    assert np.mean(machine.W_in > 0) == pytest.approx(0.3, abs=0.02)


def test_the_liquid_solves_what_a_readout_of_its_input_cannot():
    trains, labels = rt.datasets.same_or_different(800)

    def accuracy(features):
        return (
            RidgeClassifier().fit(features[:500], labels[:500]).score(features[500:], labels[500:])
        )

    assert accuracy(rt.LiquidStateMachine(40).transform(trains)) > 0.85
    assert accuracy([train.filtered() for train in trains]) < 0.6


def test_the_encoder_fires_in_proportion():
    spikes = encode(np.tile([0, 2.5, 99], (1000, 1)), low=0, high=10, copies=2)
    np.testing.assert_allclose(np.bincount(spikes.channels) / 10, [0, 0, 25, 25, 100, 100], atol=8)


@pytest.mark.parametrize(("time", "channel"), [(np.nan, 0), (0.1, 1), (0.1, -1)])
def test_bad_spikes_are_refused(time, channel):
    with pytest.raises(ValueError, match="channel"):
        rt.LiquidStateMachine(1).run(Spikes(np.array([time]), np.array([channel]), 1, 1.0))
