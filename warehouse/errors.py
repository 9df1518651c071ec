"""The errors that users see. A message says where, what, and what to do."""

from collections.abc import Iterable
from difflib import get_close_matches


class WarehouseError(Exception):
    """Anything that stops a command with a message and no traceback."""

    exit_status = 1


class DataError(WarehouseError):
    """Bad data, or a failed check."""


class UsageError(WarehouseError):
    """Bad usage, or a bad declaration."""

    exit_status = 2


class OptionError(UsageError):
    """A bad setting. Whoever knows how it was given names the flag, or the file and line."""

    def __init__(self, option: str | tuple[str | int, ...], problem: str) -> None:
        self.path = (option,) if isinstance(option, str) else option
        self.problem = problem
        super().__init__(f"{'.'.join(map(str, self.path))}: {problem}" if self.path else problem)


class BusyError(WarehouseError):
    """Another process has the warehouse."""

    exit_status = 3


def suggest(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name, or lists them if none is near.

    >>> suggest("amout", ["amount", "quantity"])
    'Did you mean "amount"?'
    >>> suggest("x", ["amount", "quantity"])
    'Choose from: amount, quantity.'
    """
    names = {each.casefold(): each for each in valid}
    if nearest := get_close_matches(name.casefold(), names, n=1):
        return f'Did you mean "{names[nearest[0]]}"?'
    if not names:
        return "There are none."
    shown = [name if any(map(str.isalnum, name)) else f'"{name}"' for name in names.values()]
    return f"Choose from: {', '.join(shown[:30])}{', …' if shown[30:] else '.'}"


def counted(number: int, noun: str) -> str:
    """A number with its noun.

    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[str]) -> str:
    """The first few of some names, to end a sentence with.

    >>> listed("aab"), listed("abcd")
    ('a, b.', 'a, b, c and 1 more.')
    """
    distinct = list(dict.fromkeys(names))
    return f"{', '.join(distinct[:3])}{f' and {len(distinct) - 3:,} more' if distinct[3:] else ''}."
