"""Matches the names that users write with those of columns and tables, and makes up names that are free."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import chain, count

from warehouse.engine.render import Name


@lru_cache(maxsize=4096)
def simplified(name: str) -> str:
    """A name without its case, spacing and punctuation: what all its spellings have in common."""
    return re.sub(r"[\s_.\-\ufeff\"'()\[\]/:]+", "", unicodedata.normalize("NFKC", name).casefold()) or name


def match_name(name: str, candidates: Collection[str], *, loosely: bool = False) -> str | None:
    """The one candidate that a name means. Case makes no difference; `loosely`, nor do spacing and punctuation.

    >>> match_name("AMOUNT", ["amount"]), match_name("Unit Price", ["unit_price"], loosely=True)
    ('amount', 'unit_price')
    """
    if name in candidates:
        return name
    for spelling in (str.casefold, simplified) if loosely else (str.casefold,):
        if matches := [each for each in dict.fromkeys(candidates) if spelling(each) == spelling(name)]:
            return matches[0] if len(matches) == 1 else None
    return None


def free_name(name: str, taken: Iterable[str], *, first_number: int = 2) -> str:
    """The name, with a number after it if it is taken. Names that differ only in case are the same in SQL.

    >>> free_name("a", ["A", "a_2"])
    'a_3'
    """
    used = {each.lower() for each in taken}
    numbered = (f"{name}_{number}" for number in count(first_number))
    return next(each for each in chain([name], numbered) if each.lower() not in used)


def free_names(wanted: Iterable[str], taken: Collection[str]) -> dict[str, Name]:
    """A name for each new column: the one wanted, with a number after it if that is taken.

    >>> [str(name) for name in free_names(["cluster", "role"], ["Cluster"]).values()]
    ['cluster_2', 'role']
    """
    given: dict[str, Name] = {}
    for name in wanted:
        given[name] = Name(free_name(name, [*taken, *map(str, given.values())]))
    return given
