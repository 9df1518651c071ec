"""Makes Ctrl-C and SIGTERM stop the work, wherever they land.

Extension modules, DuckDB's among them, swallow a KeyboardInterrupt that is raised while they import. Python does
the same in finalizers and in callbacks from C. In those places the signal is sent again a moment later.
"""

import _thread
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from types import FrameType

TERMINATING = [signal.Signals[name] for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Interrupted(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.number = number


@dataclass
class Signals:
    """The signal that asked the process to end, if one has come."""

    received: int | None = None

    def cause_of(self, error: BaseException) -> str:
        number = self.received or (signal.SIGINT if isinstance(error, KeyboardInterrupt) else None)
        return signal.Signals(number).name if number else type(error).__name__

    def exit(self) -> SystemExit | None:
        """With the status that a shell gives a process that the signal has killed."""
        return SystemExit(128 + self.received) if self.received else None


def keep_interrupts() -> None:
    """For Ctrl-C, in the command."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # a background job ignores it
        signal.signal(signal.SIGINT, _on_signal)
    sys.unraisablehook = _on_unraisable


@contextmanager
def watching() -> Iterator[Signals]:
    """Raises KeyboardInterrupt for a signal that would otherwise kill the process, so that it can tidy up."""
    signals, watched = Signals(), []

    def on_signal(number: int, frame: FrameType | None) -> None:
        signals.received = number
        _on_signal(number, frame)

    with suppress(ValueError):  # only the main thread can
        for number in (each for each in TERMINATING if signal.getsignal(each) is signal.SIG_DFL):
            signal.signal(number, on_signal)
            watched.append(number)
    try:
        yield signals
    finally:
        for number in watched:
            signal.signal(number, signal.SIG_DFL)


def _on_signal(number: int, frame: FrameType | None) -> None:
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib._bootstrap"):
        frame = frame.f_back
    if not frame:
        _stop_queries()
        raise Interrupted(number)
    _send_later(number)


def _stop_queries() -> None:
    """DuckDB notices the signal, but then waits for whatever task its other threads are in, however long."""
    if engine := sys.modules.get("warehouse.engine.session"):
        for session in list(engine.SESSIONS):
            with suppress(Exception):  # it is closed
                session.connection.interrupt()


def _on_unraisable(dropped: "sys.UnraisableHookArgs") -> None:
    if isinstance(dropped.exc_value, Interrupted):
        _send_later(dropped.exc_value.number)
    else:
        sys.__unraisablehook__(dropped)


def _send_later(number: int) -> None:
    def send() -> None:
        time.sleep(0.02)
        os.kill(os.getpid(), number)

    _thread.start_new_thread(send, ())  # `threading` takes locks, which the interrupted code may hold
