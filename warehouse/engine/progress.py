"""How long work tells its user what is going on."""

from collections.abc import Iterator
from contextlib import contextmanager


class Progress:
    """Says nothing. The command line has a kind for terminals and a kind for logs."""

    @contextmanager
    def working_on(self, what: str) -> Iterator[None]:
        """Brackets one piece of work."""
        yield

    def update(self, detail: str) -> None:
        """Says how far the current work has got. It may never be shown."""

    def say(self, message: str) -> None:
        """Says something that the user should read."""
