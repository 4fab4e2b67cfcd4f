"""Atiya-Parlos recurrent learning (2000), for a `FullyRecurrentCell`.

Ask first how the states should move, and then find the change of weights that comes closest to
moving them so. With phi = [x, tanh(a), 1], and the weights stacked so that the sum is phi W:

    e     = a - target on the output units, and 0 on the others
    gamma = (1 - dt) e_before + dt (e_before * tanh'(a)) U - e
    dW    = (rate / dt) (eps I + sum phi^T phi)^-1 (sum phi^T gamma)         N^2 work a step
"""

import tensorflow as tf

from rnn_tutorial.cells import FullyRecurrentCell
from rnn_tutorial.cells.base import Tensor
from rnn_tutorial.training.network import Network, Rule, outer


class StateErrorRule(Rule):
    """What Atiya-Parlos and backpropagation-decorrelation share: the cell, phi and gamma."""

    def __init__(self, network: Network, learning_rate: float, regularization: float) -> None:
        cell = network.cell
        if type(cell) is not FullyRecurrentCell or len(network.variables) != 3:
            raise ValueError(
                "This rule needs a state that is linear in the weights, with the outputs among its "
                "units: a FullyRecurrentCell with its bias. For other cells use bptt, rtrl or ekf."
            )
        if not regularization > 0:
            raise ValueError(f"`regularization` must be above 0. Received: {regularization!r}")
        self.network, self.learning_rate, self.eps = network, learning_rate, regularization
        self.slope = cell.slope(cell.activation)
        self.shape = (network.features + cell.units + 1, cell.units)

    def error_term(
        self, w: Tensor, a: Tensor, e_before: Tensor, x: Tensor, target: Tensor
    ) -> tuple:
        """Take one step. Give y, the new state, e, phi and gamma."""
        cell = self.network.cell
        U = tf.reshape(w, self.shape)[self.network.features : -1]
        h = cell.activation(a)
        phi = tf.concat([x, h, [1]], axis=0)
        y, a = self.network.step(w, a, x)
        e = tf.pad(y - target, [(0, cell.units - cell.output_size)])
        carried = tf.linalg.matvec(
            U, e_before * tf.cast(self.slope(h), "float64"), transpose_a=True
        )
        gamma = (1 - cell.dt) * e_before + cell.dt * carried - e
        return y, a, e, phi, gamma

    def moved(self, w: Tensor, direction: Tensor) -> Tensor:
        return w + self.learning_rate / self.network.cell.dt * tf.reshape(direction, [-1])


class BatchAPRL(StateErrorRule):
    """Hold the weights still for a whole sequence, and then take one step."""

    epochs = 30

    def __init__(
        self, network: Network, learning_rate: float = 0.3, regularization: float = 0.01
    ) -> None:
        super().__init__(network, learning_rate, regularization)

    def memory_shapes(self) -> list[tuple[int, ...]]:
        inputs, units = self.shape
        return [(units,), (inputs, inputs), (inputs, units)]

    def update(self, w: Tensor, state: Tensor, memory: list, x: Tensor, target: Tensor) -> tuple:
        e, phi_phi, phi_gamma = memory
        y, state, e, phi, gamma = self.error_term(w, state, e, x, target)
        return w, state, [e, phi_phi + outer(phi, phi), phi_gamma + outer(phi, gamma)], y

    def finish(self, w: Tensor, memory: list) -> tuple[Tensor, list]:
        e, phi_phi, phi_gamma = memory
        G = tf.linalg.solve(phi_phi + self.eps * tf.eye(self.shape[0], dtype="float64"), phi_gamma)
        return self.moved(w, G), [e, 0 * phi_phi, 0 * phi_gamma]


class OnlineAPRL(StateErrorRule):
    """Keep the batch answer G up to date by recursive least squares, and follow its changes.

    As the errors shrink, so does G, and the weights stop at rate / (1 + rate) of the way. So the
    rate must be large, and `regularization` ten or more times larger to keep the first steps small.
    """

    def __init__(
        self, network: Network, learning_rate: float = 300, regularization: float = 4000
    ) -> None:
        super().__init__(network, learning_rate, regularization)

    memory_shapes = BatchAPRL.memory_shapes

    def start(self) -> list:
        e, _, G = super().start()
        return [e, tf.eye(self.shape[0], dtype="float64") / self.eps, G]

    def update(self, w: Tensor, state: Tensor, memory: list, x: Tensor, target: Tensor) -> tuple:
        e, V, G = memory  # V is the inverse in the batch formula
        y, state, e, phi, gamma = self.error_term(w, state, e, x, target)
        v = tf.linalg.matvec(V, phi)
        n = 1 + tf.reduce_sum(phi * v)
        dG = outer(v, gamma - tf.linalg.matvec(G, phi, transpose_a=True)) / n
        return self.moved(w, dG), state, [e, V - outer(v, v) / n, G + dG], y
