"""Lays out a few rows as plain text, for a terminal or a log.

Every run prints these. Importing a library for them and laying out 20 rows took 38 ms with `rich.table` and 45 ms with
tabulate, which is 5% of a small run. Measuring the cells with rich takes 2 ms.
"""

from collections.abc import Mapping, Sequence


def plain_table(rows: Sequence[Mapping[str, object]], *, as_named: bool = False) -> str:
    """Columns under their names: numbers to the right, and only the first line of text.

    >>> print(plain_table([{"table": "売上", "rows": 1200}, {"table": "stores", "rows": 3}]))
    table    rows
    売上    1,200
    stores      3
    """
    from rich.cells import cell_len

    columns = []
    for name in rows[0] if rows else ():
        values = [row[name] for row in rows]
        cells = [name if as_named else name.replace("_", " "), *map(_cell, values)]
        align = str.rjust if any(isinstance(value, int | float) for value in values) else str.ljust
        width = max(map(cell_len, cells))
        columns.append([align(cell, width + len(cell) - cell_len(cell)) for cell in cells])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def _cell(value: object) -> str:
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:,.2f}"
    return "" if value is None else str(value).partition("\n")[0]
