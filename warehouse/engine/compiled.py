"""How kernels are compiled and spread over threads."""

import logging
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np

ZERO = cast(int, np.int64(0))  # to pass to a kernel, which numba would compile a second time for a literal 0

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
R = TypeVar("R")


def kernel(**options: Any) -> Callable[[F], F]:
    """Compiles a function on first use, and caches it beside the package or in the user's cache, if it can."""
    import numba  # takes a third of a second, so not at the top: `in_parallel` does without it

    _announce_compiling()

    def compile_lazily(function: F) -> F:
        compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
        with suppress(RuntimeError):  # no folder is writable, as for a service account with no home
            compiled.enable_caching()
        return cast("F", compiled)

    return compile_lazily


@cache
def _announce_compiling() -> None:
    """Explains the wait, the first time that a kernel is not found in the cache."""
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        has_spoken = False

        def on_start(self, started: Any) -> None:
            is_ours = started.data["dispatcher"].py_func.__module__.startswith("warehouse.")
            if is_ours and not self.has_spoken:
                self.has_spoken = True
                logging.getLogger("warehouse").info("Compiling this method. It takes a few seconds, and happens once.")

        def on_end(self, ended: Any) -> None:
            pass

    event.register("numba:compile", Announcer())


def in_parallel(work: Callable[[T], R], pieces: Iterable[T], threads: int) -> list[R]:
    """Results in the order of the pieces, so that they need not depend on the number of threads.

    The threads are shared, so `work` must not itself call this with more than one.
    """
    if threads == 1:
        return [work(piece) for piece in pieces]
    futures = [_pool(threads, os.getpid()).submit(work, piece) for piece in pieces]
    try:
        return [future.result() for future in futures]
    finally:  # after a failure, nothing may go on behind the caller's back
        wait([future for future in futures if not future.cancel()])


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """Kept, as starting threads can cost more than the work. They do not survive a fork."""
    return ThreadPoolExecutor(threads)
