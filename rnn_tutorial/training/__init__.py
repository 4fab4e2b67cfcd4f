"""Learning rules written by hand, and one interface to train with any of them."""

from rnn_tutorial.training.learner import Learner

__all__ = ["Learner"]
