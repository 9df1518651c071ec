"""Finds a sheet or member that sums up the others of its source, and would count their rows twice."""

import math
from collections.abc import Sequence

from warehouse.intake import cells
from warehouse.scaffold.init.parts import Part

MIN_DIGITS = 4  # in a sum, not counting zeros at its ends; fewer may add up by chance


def find_summaries(group: Sequence[Part]) -> tuple[list[Part], str]:
    """The parts to leave out, and what the user should check, if anything."""
    summaries: list[Part] = []
    doubts: dict[str, None] = {}
    for part in sorted(group, key=lambda each: not _is_named_as_summary(each)):
        others = [each for each in group if each.path == part.path and each is not part and each not in summaries]
        if not others or not part.sums:
            continue
        sums = {name: math.fsum(each.sums.get(name, 0) for each in others) for name in part.sums}
        equal = [value for name, value in part.sums.items() if value and cells.is_close(value, sums[name])]
        is_proven = any(len(f"{abs(value):.2f}".replace(".", "").strip("0")) >= MIN_DIGITS for value in equal)
        if _is_named_as_summary(part) or (is_proven and others[1:]):
            summaries.append(part)
            why = "its numbers are the sum of the others" if equal else "its name says that it sums up the others"
            doubts[f"{part.name} is left out, since {why}."] = None
        elif others[1:] and len(equal) == len(sums):
            doubts[f'{part.name} equals the sum of the others. If it repeats them, add "!{part.name}".'] = None
    return summaries, " ".join(doubts)


def _is_named_as_summary(part: Part) -> bool:
    return cells.names_a_total(part.name.rpartition("/")[2].partition(".")[0], strictly=True)
