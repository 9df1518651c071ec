"""Stops a search that would explode, and finds a threshold that would not."""

from collections.abc import Callable
from decimal import ROUND_FLOOR, Context
from typing import Annotated

from pydantic import Field

from warehouse.errors import DataError, counted

MAX_PATTERNS = 5_000_000
TRIES = 50  # candidates that one level may have for each pattern that the limit allows
PROBE = 200_000  # trial searches give up at this many patterns, so that a refusal is quick

MaxPatterns = Annotated[
    int, Field(ge=1, le=2**30, description="A search that finds more than this stops with an error.")
]


class TooMany(Exception):
    """A search has passed its limit. Whoever started it turns this into a `refusal`."""


def refusal(
    noun: str, limit: int, *, failed: int, total: int, count_at: Callable[[int, int], int], advice: str = ""
) -> DataError:
    """The error for a search that passed `limit` at the count `failed`, naming a count that fits.

    `count_at(min_count, limit)` searches again, and gives the number found or raises `TooMany`.
    """
    fits, found = total + 1, 0
    while fits - failed > max(1, fits // 10):
        trial = (fits + failed) // 2
        try:
            found, fits = count_at(trial, min(limit, PROBE)), trial
        except TooMany:
            failed = trial
    if found:
        share = Context(prec=len(str(total)) + 1, rounding=ROUND_FLOOR).divide(fits, total)
        way_out = f"min_count {fits} (min_support {share:f}) would fit, with {counted(found, noun)}."
    else:
        way_out = "No higher support was found that fits and leaves any."
    return DataError(
        f"The search passes the limit of {counted(limit, noun)} (max_patterns). {way_out}\n{advice}".strip()
    )
