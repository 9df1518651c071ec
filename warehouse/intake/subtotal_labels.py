"""Finds the label of subtotals that look like any other row, such as the "All" that ends each day or region.

It is a text whose rows, time after time, equal the sum of the rows between them.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from warehouse.intake import cells
from warehouse.intake.cells import NUMBER, TEXT
from warehouse.intake.shape import Shape
from warehouse.intake.totals import UNIT

MIN_ODDS = 10**4  # against chance


def with_subtotal_label(shape: Shape, sample: Sequence[Sequence[str]]) -> Shape:
    """The shape, with that label if these first rows have one."""
    for column in shape.columns(NUMBER) if shape.columns(TEXT) else ():
        numbers = (cells.number(row[column], shape.decimal_mark) or 0 for row in sample)
        values = [round(number * UNIT) if abs(number) < 1e18 else 0 for number in numbers]
        sums = [0, *accumulate(values)]
        # The first subtotal is the sum of all rows before it, or else it is the first row.
        firsts = [index for index, value in enumerate(values) if value == sums[index] != 0][:3]
        firsts += [0] if values and values[0] and 2 * values[0] in sums else []
        for at, text in ((at, sample[index][at].strip()) for index in firsts for at in shape.columns(TEXT)):
            rows = [index for index, row in enumerate(sample) if row[at].strip() == text]
            below = [(end, start + 1, end) for start, end in pairwise([-1, *rows])]
            above = [(start, start + 1, end) for start, end in pairwise([*rows, len(sample)])]
            if any(_add_up(groups, values, sums) for groups in (below, above)):
                return replace(shape, subtotal_label=text, subtotal_columns=_columns(shape, sample, at, text))
    return shape


def _add_up(groups: Sequence[tuple[int, int, int]], values: Sequence[int], sums: Sequence[int]) -> bool:
    """Whether most groups, each the index of a row and the range that it would sum, add up too well for chance.

    The odds are in units of the rows' common divisor, so that multiples of one product's price prove nothing.
    """
    hits = [(values[row], end - start) for row, start, end in groups if values[row] == sums[end] - sums[start]]
    telling = {abs(value) for value, count in hits if value and count > 1}
    step = math.gcd(*telling)
    return len(hits) > len(groups) * 2 / 3 and math.prod(value // step for value in telling) >= MIN_ODDS


def _columns(shape: Shape, sample: Sequence[Sequence[str]], own: int, text: str) -> tuple[int, ...]:
    """A word such as "All" means the same in other columns, as in a cube, unless every row has it there."""
    others = shape.columns(TEXT) if cells.names_a_total(text) else []
    return own, *(at for at in others if at != own and any(row[at].strip() != text for row in sample))
