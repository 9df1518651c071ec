"""Imports of libraries that are optional."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from warehouse.errors import UsageError


class _WithoutPandas:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


def keep_pandas_out() -> None:
    """Until an extra is used. pyarrow would import it wherever it is installed, which slows every small command."""
    sys.meta_path.insert(0, _WithoutPandas)


@contextmanager
def extra(name: str) -> Iterator[None]:
    """Wraps the imports that only an extra provides."""
    with suppress(ValueError):
        sys.meta_path.remove(_WithoutPandas)
    try:
        yield
    except ModuleNotFoundError as error:
        raise UsageError(
            f"This needs {error.name}, which comes with the {name} extra. "
            f'In a checkout of Lodestar, run: pip install ".[{name}]"'
        ) from None
