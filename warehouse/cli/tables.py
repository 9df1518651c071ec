"""Lays out a few rows as plain text, for a terminal or a log."""

from collections.abc import Mapping, Sequence


def plain_table(rows: Sequence[Mapping[str, object]]) -> str:
    """Columns under their names: numbers to the right, and only the first line of text."""
    columns = []
    for name in rows[0] if rows else ():
        values = [row[name] for row in rows]
        cells = [name.replace("_", " "), *map(_cell, values)]
        align = str.rjust if any(isinstance(value, int | float) for value in values) else str.ljust
        columns.append([align(cell, max(map(len, cells))) for cell in cells])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def _cell(value: object) -> str:
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:,.2f}"
    return "" if value is None else str(value).partition("\n")[0]
