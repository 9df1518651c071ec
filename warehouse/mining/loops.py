"""Loops over arrays, compiled only for a job that repays the compiler. A small job interprets the same code."""

from collections.abc import Callable
from functools import cache
from threading import Lock
from typing import Any, Generic, TypeVar, cast

import numpy as np

from warehouse.mining.compiled import kernel

F = TypeVar("F", bound=Callable[..., Any])

FEW_STEPS = 400_000  # of an innermost loop: the interpreter takes these in about the time that importing numba does

_subroutines: list[tuple[Callable[..., Any], dict[str, Any]]] = []
_registering = Lock()


class Loop(Generic[F]):
    def __init__(self, function: F, options: dict[str, Any]) -> None:
        self.interpreted = cast(F, lambda *arguments: _quietly(function, arguments))
        self.compiled = cache(lambda: _compile(function, options))

    def for_steps(self, steps: int) -> F:
        """The form that suits a job of so many steps in all."""
        return self.interpreted if steps <= FEW_STEPS else self.compiled()


def loop(**options: Any) -> Callable[[F], Loop[F]]:
    """Takes the options of `kernel`. The function may call those marked `subroutine`."""
    return lambda function: Loop(function, options)


def subroutine(**options: Any) -> Callable[[F], F]:
    """Marks a function that is compiled along with the loops that call it."""

    def mark(function: F) -> F:
        _subroutines.append((function, options))
        return function

    return mark


def _quietly(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    with np.errstate(all="ignore"):  # as in compiled code
        return function(*arguments)


def _compile(function: F, options: dict[str, Any]) -> F:
    from numba.extending import register_jitable

    with _registering:
        while _subroutines:
            each, own = _subroutines.pop()
            register_jitable(error_model="numpy", **own)(each)  # type: ignore[no-untyped-call, unused-ignore]
    return kernel(**options)(function)
