"""The memory that the compiled loops work in."""

from typing import NamedTuple

import numpy as np

from rnn_tutorial.layers.fast.compiler import Loop
from rnn_tutorial.layers.fast.threads import side_by_side
from rnn_tutorial.layers.fast.vectors import LANES

Arrays = dict[str, np.ndarray]

BLOCK = 48  # rows that go through time together: few enough to stay in the cache
WORTH_A_THREAD = 4_000_000  # multiplications; below this, waking a thread costs more than it saves


class Plan(NamedTuple):
    """What one call of a layer needs, whatever the length and size of its batch."""

    forward: Loop
    backward: Loop
    states: tuple[str, ...]
    weights: dict[str, slice]  # where each one is in the matrix that stacks them all
    rows: int  # of that matrix
    features: int
    units: int
    return_sequences: bool
    threads: int


class Workspace:
    """Arrays of (time, row, column), kept from batch to batch because fresh memory is slow.

    With `remember`, the forward pass keeps every step for the backward pass.
    """

    def __init__(self, plan: Plan, batch: int, steps: int, remember: bool) -> None:
        self.plan, self.capacity, self.remember = plan, (batch, steps), remember
        self.ticket = -1  # which forward pass the arrays hold
        self.arrays = {
            "weights": _aligned_zeros(1, plan.rows, plan.units),
            "d weights": _aligned_zeros(plan.threads * remember, plan.rows, plan.units),
        }
        loops = [plan.forward, plan.backward] if remember else [plan.forward]
        widths = {name: width for loop in loops for name, width in loop.arrays.items()}
        self.arrays |= {name: self._allocate(name, width) for name, width in widths.items()}
        self.tables = {loop: self._table(loop) for loop in loops}

    def fits(self, batch: int, steps: int, remember: bool) -> bool:
        return batch <= self.capacity[0] and steps <= self.capacity[1] and remember <= self.remember

    def forward(self, inputs: Arrays) -> list[np.ndarray]:
        """Give the last states, then the whole output sequence if the plan wants it."""
        plan = self.plan
        self.batch, self.steps, _ = inputs["x"].shape
        for name, values in inputs.items():
            if name in ("x", "mask"):
                self._sequence(name)[:] = values
            else:
                rows = plan.rows if name == "weights" else self.batch
                self.arrays[name][0, :rows, : plan.units] = values
        self._run(plan.forward)
        results = [self._state(name, self.steps) for name in plan.states]
        if plan.return_sequences:
            results.append(self._sequence(plan.states[0], first=1)[..., : plan.units])
        return [result.copy() for result in results]

    def backward(self, d_results: list[np.ndarray], needs_dx: bool) -> list[np.ndarray]:
        """Give the gradients for x, the weights and the initial states, after `forward`."""
        plan, arrays = self.plan, self.arrays
        for name, d in zip(plan.states, d_results, strict=False):
            self._state(f"d {name}", self.steps)[:] = d
        if plan.return_sequences:
            self._sequence("d outputs")[..., : plan.units] = d_results[-1]
        for name in plan.weights:
            if (transposed := arrays.get(f"{name}.T")) is not None:
                transposed[0, :, : arrays[name].shape[1]] = arrays[name][0, :, : plan.units].T
        d_weights = arrays["d weights"][: self._threads()]  # each thread sums its own
        d_weights.fill(0)
        self._run(plan.backward, plan.features * needs_dx)
        return [
            self._sequence("d x")[..., : plan.features * needs_dx].copy(),
            d_weights[..., : plan.units].sum(axis=0),
            *(self._state(f"d {name}", 0).copy() for name in plan.states),
        ]

    def _state(self, name: str, t: int) -> np.ndarray:
        array = self.arrays[name]
        return array[t % len(array), : self.batch, : self.plan.units]

    def _sequence(self, name: str, first: int = 0) -> np.ndarray:
        return self.arrays[name][first : first + self.steps, : self.batch].swapaxes(0, 1)

    def _allocate(self, name: str, width: str | None) -> np.ndarray:
        plan, (batch, steps) = self.plan, self.capacity
        subject = name.removeprefix("d ")
        if name in ("x", "mask"):
            return np.ones((steps, batch, plan.features if name == "x" else 1), "float32")
        if name == "ones":
            return np.ones((1, 1, 1), "float32")
        if subject in plan.weights:
            return self.arrays[name.removesuffix(subject) + "weights"][:, plan.weights[subject]]
        if name.endswith(".T"):
            shape = (1, plan.units)
        elif subject in plan.states:  # before and after each step; two slices can take turns
            is_output = plan.return_sequences and name == plan.states[0]
            shape = (steps + 1 if subject == name and (self.remember or is_output) else 2, batch)
        elif name.startswith(("scratch ", "keep ")):
            shape = (1, batch)
        else:
            whole = plan.return_sequences if name == "d outputs" else self.remember
            shape = (steps if whole else 1, batch)
        return _aligned_zeros(*shape, plan.features if width == "dx" else plan.units)

    def _table(self, loop: Loop) -> np.ndarray:
        """Describe the loop's arrays, once for each thread."""
        sums = {array.name for array, *_ in loop.program.sums}
        entries, own = [], []
        for name in loop.arrays:
            array = self.arrays[name]
            (times, rows, _), (time_stride, row_stride, _) = array.shape, array.strides
            wrap = 0 if name in sums else {1: 0, 2: 1}.get(times, -1)
            entries.append((array.ctypes.data, time_stride, row_stride * (rows > 1), wrap))
            own.append((time_stride * (name in sums), 0, 0, 0))
        threads = np.arange(self.plan.threads, dtype="int64")[:, None, None]
        return np.array(entries, "int64") + threads * own

    def _threads(self) -> int:
        plan = self.plan
        work = self.batch * self.steps * plan.units * (plan.rows + 100)  # 100 for the activations
        return max(1, min(plan.threads, self.batch, work // WORTH_A_THREAD))

    def _run(self, loop: Loop, dx_width: int = 0) -> None:
        plan, threads, table = self.plan, self._threads(), self.tables[loop]

        def share(thread: int) -> None:
            # Sequences do not interact, so a thread takes its rows through all the steps alone.
            start, stop = self.batch * thread // threads, self.batch * (thread + 1) // threads
            address = table[thread].ctypes.data
            for row in range(start, stop, BLOCK):
                rows = min(BLOCK, stop - row)
                loop.run(address, self.steps, row, rows, plan.features, plan.units, dx_width)

        side_by_side(share, threads)


def _aligned_zeros(times: int, rows: int, columns: int) -> np.ndarray:
    columns += -columns % LANES
    columns += LANES * (columns % 128 == 0)  # rows a big power of two apart collide in the cache
    size = times * rows * columns
    memory = np.zeros(size + LANES, "float32")
    start = -memory.ctypes.data // 4 % LANES
    return memory[start : start + size].reshape(times, rows, columns)
