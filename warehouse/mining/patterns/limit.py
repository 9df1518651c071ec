"""The limit on the number of patterns, and the error that suggests a threshold within it."""

from collections.abc import Callable
from decimal import ROUND_FLOOR, Context
from typing import Annotated

from pydantic import Field

from warehouse.errors import DataError, counted

MAX_PATTERNS = 5_000_000
CANDIDATES_PER_PATTERN = 50  # one level may have this many candidates for each pattern allowed
TRIAL_MAX_PATTERNS = 200_000  # trial searches give up at this many patterns, so that a refusal is quick

MaxPatterns = Annotated[
    int, Field(ge=1, le=2**30, description="A search that finds more than this stops with an error.")
]


class TooMany(Exception):
    """A search has passed its limit. The caller turns this into a `refusal`."""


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
            found, fits = count_at(trial, min(limit, TRIAL_MAX_PATTERNS)), trial
        except TooMany:
            failed = trial
    if found:
        share = Context(prec=len(str(total)) + 1, rounding=ROUND_FLOOR).divide(fits, total)
        suggestion = f"min_count {fits} (min_support {share:f}) would fit, with {counted(found, noun)}."
    else:
        suggestion = "No higher support was found that fits and leaves any."
    return DataError(
        f"The search passes the limit of {counted(limit, noun)} (max_patterns). {suggestion}\n{advice}".strip()
    )
