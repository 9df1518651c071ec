"""Matches declared columns with the fields of a file."""

import json
from difflib import get_close_matches

from warehouse.engine.names import simplified
from warehouse.errors import DataError, suggest
from warehouse.intake.sniffer import unique_names
from warehouse.intake.tables import Table
from warehouse.project.sources import Column


def positions(table: Table, columns: dict[str, Column], by_position: bool) -> dict[str, int | None]:
    """The position in the file of each column that is not derived; None for one that the file lacks."""
    read = {name: column for name, column in columns.items() if column.sql is None}
    names, label = table.structure.names, table.file.label
    if not table.structure.has_header and not by_position:
        raise DataError(
            f"{label}: no row names the columns {', '.join(each.headers(name)[0] for name, each in read.items())}.\n"
            "If the file has no header, set header to false: its fields are then taken in the declared order."
        )
    if not table.structure.has_header and not any(column.from_ for column in read.values()):
        required = sum(not column.optional for column in read.values())
        if not required <= len(names) <= len(read):
            raise DataError(
                f"{label} has {len(names)} fields a row and no header, but {len(read)} columns are declared.\n"
                "Declare them all in order, or give each its position, as in `from: 3`."
            )
        return {name: index if index < len(names) else None for index, name in enumerate(read)}
    exact = {name: index for index, name in enumerate(unique_names(names))}
    by_simple_name: dict[str, list[int]] = {}
    for index, name in enumerate(names):
        by_simple_name.setdefault(simplified(name), []).append(index)

    def position(header: str, column: Column) -> int | None:
        if header.isdecimal() and not table.structure.has_header:
            header = f"column{header}"
        matches = by_simple_name.get(simplified(header), [])
        matches = [index for index in matches if names[index] == header] or matches
        if len(matches) > 1 and not (column.from_ and header in exact):
            choices = " or ".join(f'"{each}"' for each, index in exact.items() if index in matches)
            raise DataError(f'{label} has {len(matches)} columns named like "{header}". Set `from` to {choices}.')
        return matches[0] if matches else exact.get(header)

    return {
        name: next((at for header in column.headers(name) if (at := position(header, column)) is not None), None)
        for name, column in read.items()
    }


def missing_column(table: Table, headers: list[str], found: dict[str, int | None], declared_at: str) -> DataError:
    """The error for a column that a file has under none of its `headers`. `found` are the positions of all."""
    names = unique_names(table.structure.names)
    unused = [name for position, name in enumerate(names) if position not in found.values()]
    renamed = get_close_matches(headers[0], unused, 1) or (unused if len(unused) == 1 else ["NEW NAME"])
    return DataError(
        f'{table.file.label} has no column "{headers[0]}". {suggest(headers[0], names)}\n'
        f"If it was renamed, list its names{declared_at}, as in "
        f"`from: {json.dumps([*headers, *renamed], ensure_ascii=False)}`. If it is gone, declare it `optional: true`."
    )
