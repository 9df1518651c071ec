"""Imports of libraries that are optional."""

from collections.abc import Iterator
from contextlib import contextmanager

from warehouse.errors import UsageError


@contextmanager
def extra(name: str) -> Iterator[None]:
    """Wraps the imports that only an extra provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UsageError(
            f"This needs {error.name}, which comes with the {name} extra. "
            f'In a checkout of Lodestar, run: pip install ".[{name}]"'
        ) from None
