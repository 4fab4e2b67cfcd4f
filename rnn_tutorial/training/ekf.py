"""Training by extended Kalman filter (Singhal and Wu 1989; Puskorius and Feldkamp 1994).

The weights w are the unknown, and each target is a noisy measurement of them. P is the filter's
uncertainty about w, and H = dy/dw comes from RTRL.

    A = (R + H P H^T)^-1     K = P H^T A     w += K (target - y)     P += Q - K H P

The decoupled filter keeps a separate, small P for the weights into each unit.
"""

import numpy as np
import tensorflow as tf

from rnn_tutorial.cells.base import Tensor
from rnn_tutorial.training.network import Network, Rule
from rnn_tutorial.training.rtrl import carry_forward


def kalman_update(P: Tensor, H: Tensor, error: Tensor, R: Tensor, Q: Tensor) -> tuple:
    """Give (dw, new P). P is (groups, size, size), and H is (groups, outputs, size)."""
    HP = H @ P
    surprise = R + tf.reduce_sum(HP @ tf.linalg.matrix_transpose(H), axis=0)  # this is A^-1
    # With A = L^T L and B = L H P, K H P is B^T B, which rounding cannot make unsymmetric.
    L = tf.linalg.inv(tf.linalg.cholesky(surprise))
    B = tf.einsum("ij,gjs->gis", L, HP)
    dw = tf.einsum("gis,i->gs", B, tf.linalg.matvec(L, error))
    return dw, P + Q - tf.einsum("gis,git->gst", B, B)


class EKF(Rule):
    """The global filter: one P for all the weights.

    Args:
        uncertainty: P starts as this times the identity.
        noise: R, the variance of a target's error. Smaller trusts each sample more.
        drift: Q, added to P at each step, so that the filter never quite stops learning.
    """

    def __init__(
        self, network: Network, uncertainty: float = 1.0, noise: float = 0.1, drift: float = 1e-6
    ) -> None:
        if not (uncertainty > 0 and noise > 0 and drift >= 0):
            raise ValueError("`uncertainty` and `noise` must be above 0, and `drift` 0 or more.")
        self.network, self.uncertainty, self.noise, self.drift = network, uncertainty, noise, drift
        labels = self.group_labels()
        groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
        self.size = max(map(len, groups))
        # Row g lists group g's places in w. Short rows point just past its end, where H is 0.
        pad: dict = {"constant_values": network.n_weights}
        self.places = np.array([np.pad(g, (0, self.size - len(g)), **pad) for g in groups])

    def group_labels(self) -> np.ndarray:
        """Give each weight a label. Weights with the same label share a P."""
        return np.zeros(self.network.n_weights)

    def memory_shapes(self) -> list[tuple[int, ...]]:
        network = self.network
        return [(network.n_states, network.n_weights), (len(self.places), self.size, self.size)]

    def start(self) -> list[np.ndarray]:
        S, P = super().start()
        return [S, P + self.uncertainty * np.eye(self.size)]

    def restart(self, memory: list) -> list:
        return [tf.zeros_like(memory[0]), memory[1]]  # what is known of the weights still holds

    def update(self, w: Tensor, state: Tensor, memory: list, x: Tensor, target: Tensor) -> tuple:
        S, P = memory
        y, state, H, S = carry_forward(self.network, w, state, S, x)
        H = tf.transpose(tf.gather(tf.pad(H, [(0, 0), (0, 1)]), self.places, axis=1), (1, 0, 2))
        R = self.noise * tf.eye(self.network.outputs, dtype="float64")
        Q = self.drift * tf.eye(self.size, dtype="float64")
        dw, P = kalman_update(P, H, target - y, R, Q)
        back_in_order = np.argsort(self.places.ravel())[: self.network.n_weights]
        return w + tf.gather(tf.reshape(dw, [-1]), back_in_order), state, [S, P], y


class DecoupledEKF(EKF):
    """One P for each unit. A column of a weight matrix holds the weights into one unit."""

    def group_labels(self) -> np.ndarray:
        in_cell = len(self.network.cell.trainable_variables)
        layers: dict[tuple, int] = {}
        labels = []
        for n, variable in enumerate(self.network.variables):
            width = variable.shape[-1] if variable.shape else 1
            first = layers.setdefault((n < in_cell, width), len(layers) * self.network.n_weights)
            labels.append(first + np.arange(self.network.sizes[n]) % width)
        return np.concatenate(labels)
