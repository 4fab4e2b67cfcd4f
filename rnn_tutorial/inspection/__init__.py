"""Look inside a recurrent layer: its gates over time, and how far its gradient reaches."""

from rnn_tutorial.inspection.traces import gradient_flow, trace

__all__ = ["gradient_flow", "trace"]
