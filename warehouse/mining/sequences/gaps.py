"""Distances between events, as users write them: `3`, `30 days` or `1 step`."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

MICROSECONDS = {"second": 10**6, "minute": 60 * 10**6, "hour": 3600 * 10**6, "day": 86400 * 10**6}
MICROSECONDS["week"] = 7 * MICROSECONDS["day"]


@dataclass(frozen=True)
class Gap:
    amount: Decimal | int  # microseconds, for a time
    scale: Literal["number", "time", "steps"]

    @classmethod
    def parse(cls, text: str) -> "Gap":
        match = re.fullmatch(r"(\d{1,18}(?:\.\d{1,12})?) *(?:([a-z]+?)s?)?", text.strip().lower())
        if match:
            amount, unit = Decimal(match[1]), match[2]
            if unit is None:
                return cls(amount, "number")
            if unit == "step" and amount == int(amount):
                return cls(int(amount), "steps")
            if unit in MICROSECONDS and amount * MICROSECONDS[unit] < 10**18:
                return cls(int(amount * MICROSECONDS[unit]), "time")
        raise ValueError(
            f'"{text}" is not a distance. Write a number, a number of steps such as "1 step", '
            'or a time in seconds, minutes, hours, days or weeks, such as "30 days".'
        )
