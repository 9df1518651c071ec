"""Runs contenders in turn, each in a process of its own, and compares their median times."""

import multiprocessing
import operator
import resource
import statistics
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

SLOW = 15.0  # seconds; a contender slower than this is timed on its first run alone


class Clock:
    """`with clock:` marks the part of a contender that counts."""

    seconds = 0.0

    def __enter__(self) -> None:
        self._start = time.perf_counter()

    def __exit__(self, *_: object) -> None:
        self.seconds += time.perf_counter() - self._start


# A module-level function, or a partial of one. It sets up, works under the clock, and returns its answer.
Contender = Callable[[Clock], Any]


@dataclass(frozen=True)
class Case:
    name: str
    ours: Contender
    peers: Mapping[str, Contender] = field(default_factory=dict)
    target: str = ""  # as the table shows it, such as "2×"
    agree: Callable[[Any, Any], bool] = operator.eq  # is our answer as good as a peer's?
    prepare: Callable[[], object] | None = None  # writes the input, once
    large: bool = False  # takes minutes, so it runs only with --large


@dataclass
class Measure:
    seconds: float
    peak_mb: float


def measure(case: Case, rounds: int) -> dict[str, Measure]:
    """A first round warms up and checks the answers. With no further rounds, that is all."""
    context = multiprocessing.get_context("spawn")
    if case.prepare:
        with ProcessPoolExecutor(1, context) as worker:
            worker.submit(case.prepare).result()
    contenders = {"ours": case.ours, **case.peers}
    with ExitStack() as stack:
        workers = {name: stack.enter_context(ProcessPoolExecutor(1, context)) for name in contenders}
        first = {name: workers[name].submit(_trial, each).result() for name, each in contenders.items()}
        for peer in case.peers:
            if not case.agree(first["ours"][0], first[peer][0]):
                raise AssertionError(f"{case.name}: we give {first['ours'][0]!r}, {peer} {first[peer][0]!r}")
        trials = {name: [] if trial[1] < SLOW else [trial] for name, trial in first.items()}
        repeated = [name for name in contenders if not trials[name]]
        for _ in range(rounds):
            for name in repeated:
                trials[name].append(workers[name].submit(_trial, contenders[name]).result())
    return {
        name: Measure(statistics.median(run[1] for run in runs), max(run[2] for run in runs))
        for name, runs in trials.items()
        if rounds
    }


def _trial(contender: Contender) -> tuple[Any, float, float]:
    clock = Clock()
    answer = contender(clock)
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return answer, clock.seconds, peak / 1024
