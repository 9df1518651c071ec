"""How kernels are compiled and spread over threads. Importing this costs a third of a second."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
R = TypeVar("R")


def kernel(**options: Any) -> Callable[[F], F]:
    """Compiles a function on first use, and caches it: in the user's cache if the package is read-only."""
    return cast("Callable[[F], F]", numba.njit(cache=True, nogil=True, error_model="numpy", **options))


def in_parallel(work: Callable[[T], R], pieces: Iterable[T], threads: int) -> list[R]:
    """Results in the order of the pieces, so that they need not depend on the number of threads."""
    if threads == 1:
        return [work(piece) for piece in pieces]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, pieces))
