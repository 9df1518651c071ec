"""Makes Ctrl-C stop a command, wherever it lands.

Extension modules, DuckDB's among them, swallow a KeyboardInterrupt that is raised while they import. Python does
the same in finalizers and in callbacks from C. In those places the signal is sent again a moment later.
"""

import _thread
import os
import signal
import sys
import time
from contextlib import suppress
from types import FrameType


def keep_interrupts() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # a background job ignores it
        signal.signal(signal.SIGINT, _on_signal)
        sys.unraisablehook = _on_unraisable


def _on_signal(_: int, frame: FrameType | None) -> None:
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib._bootstrap"):
        frame = frame.f_back
    if not frame:
        _stop_queries()
        raise KeyboardInterrupt
    _send_later()


def _stop_queries() -> None:
    """DuckDB notices the signal, but then waits for whatever task its other threads are in, however long."""
    if engine := sys.modules.get("warehouse.engine.session"):
        for session in list(engine.SESSIONS):
            with suppress(Exception):  # it is closed
                session.connection.interrupt()


def _on_unraisable(dropped: "sys.UnraisableHookArgs") -> None:
    if dropped.exc_type is KeyboardInterrupt:
        _send_later()
    else:
        sys.__unraisablehook__(dropped)


def _send_later() -> None:
    def send() -> None:
        time.sleep(0.02)
        os.kill(os.getpid(), signal.SIGINT)

    _thread.start_new_thread(send, ())  # `threading` takes locks, which the interrupted code may hold
