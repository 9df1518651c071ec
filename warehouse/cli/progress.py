"""Progress on standard error: a spinner on a terminal, plain lines in a log."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from warehouse.engine.progress import Progress

if TYPE_CHECKING:
    from rich.status import Status


class LogProgress(Progress):
    def say(self, message: str) -> None:
        print(message, file=sys.stderr, flush=True)


class TerminalProgress(Progress):
    def __init__(self) -> None:
        from rich.console import Console

        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        self._current: tuple[str, Status] | None = None

    @contextmanager
    def working_on(self, what: str) -> Iterator[None]:
        from rich.text import Text

        with self._console.status(Text(what)) as status:
            self._current = what, status
            try:
                yield
            finally:
                self._current = None

    def update(self, detail: str) -> None:
        from rich.text import Text

        if self._current:
            what, status = self._current
            status.update(Text(f"{what}: {detail}"))

    def say(self, message: str) -> None:
        self._console.print(message)


class _ToProgress(logging.Handler):
    def __init__(self, progress: Progress) -> None:
        super().__init__()
        self.progress = progress

    def emit(self, record: logging.LogRecord) -> None:
        self.progress.say(record.getMessage())


def on_stderr() -> Progress:
    """It also shows what the package logs: that it is compiling, and with `--verbose` each statement."""
    progress = TerminalProgress() if sys.stderr.isatty() else LogProgress()
    log = logging.getLogger("warehouse")
    log.handlers = [_ToProgress(progress)]
    log.setLevel(log.level or logging.INFO)
    return progress
