"""Measure time and memory in the same way in every benchmark."""

import resource
import sys
import time
from collections.abc import Callable


def timed(job: Callable) -> Callable[[], float]:
    def seconds() -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    return seconds


def take_turns(contenders: dict[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """Give each contender's best time after a round to warm up: other load can only add time."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds + 1):
        for name, job in contenders.items():
            times[name].append(job())
            time.sleep(0.02)  # lets its threads stop spinning
    return {name: min(seconds[1:]) for name, seconds in times.items()}


def peak_megabytes() -> int:
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // unit
