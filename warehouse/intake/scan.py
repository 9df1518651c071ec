"""Scans files into one scratch table of typed rows, marking the rows that have a value that cannot be cast."""

import re
from collections.abc import Mapping, Sequence

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.errors import DataError
from warehouse.intake import casts, formats, matching
from warehouse.intake.casts import Cast
from warehouse.intake.formats import DATE_ORDER_KEY, KnownFormats, decimal_mark_key
from warehouse.intake.opener import Opener
from warehouse.intake.tables import Table, fields_query, file_date, group_by_structure
from warehouse.project.sources import FILE_DATE, Column, with_flags

MACROS = {
    "text": ["trim_text"],
    "number": ["normalize_number", "fits_scale"],
    "datetime": ["parse_time", "to_timestamp", "utc_offset"],
    "time": ["parse_time"],
}


class Scanner:
    """Reads the same columns from several tables, and detects their decimal mark and date order."""

    def __init__(
        self, opener: Opener, tables: Sequence[Table], columns: dict[str, Column], learned: Mapping[str, str]
    ) -> None:
        self.db: Session = opener.db
        self.opener = opener
        self.format = opener.format
        self.tables = tables
        self.columns = columns
        self.learned = dict(learned)
        # Rows are identified by DuckDB's rowid, unless a column of that name hides it.
        self.row_id = Name("_row" if "rowid" in map(str.lower, columns) else "rowid")
        self.is_dated = any(re.search(rf"(?i)\b{FILE_DATE}\b", column.sql or "") for column in columns.values())
        self._positions: dict[object, dict[str, int | None]] = {}
        self._macros: set[str] = set()

    def positions(self, table: Table) -> dict[str, int | None]:
        if table.structure not in self._positions:
            by_position = self.format.header is False or not self.opener.expected_names
            self._positions[table.structure] = matching.positions(table, self.columns, by_position)
        return self._positions[table.structure]

    def known_formats(self, table: Table) -> KnownFormats:
        mark = self.format.decimal or ("." if table.structure.is_sheet else None)  # as its numbers were written out
        return formats.known_formats(table.structure.delimiter, mark, self.learned)

    def scan(self) -> Name:
        """A table of the output columns, `_file`, `_flaw` and `_total`. Each file's rows are contiguous, in order."""
        self.learn_from_samples()
        rows = self.opener.with_repair(self.tables, self._store)
        has_invalid_rows = self.db.value(compose("select 1 from {} where _flaw is not null limit 1", rows))
        if has_invalid_rows and self.learn_from_all_rows():
            self.db.drop(rows)
            rows = self.opener.with_repair(self.tables, self._store)
        return rows

    def typed(self, group: Sequence[Table], result: str = "rows", **values: object) -> Sql:
        """A query over the typed values of a group: sql/intake/RESULT.sql."""
        known = self.known_formats(group[0])
        planned = [
            casts.plan(group, name, self.columns[name], number, position, self.format, known)
            for number, (name, position) in enumerate(self.positions(group[0]).items(), 1)
        ]
        self._define_macros(planned)
        structure = group[0].structure
        return render(
            f"intake/{result}",
            fields=fields_query(group),
            all_fields=[Sql(f"f{position}") for position in range(len(structure.names))],
            casts=planned,
            by_name={cast.name: cast for cast in planned},
            find_totals=self.format.find_totals and structure.kind == "csv" and len(structure.names) > 1,
            formats=formats,
            file_zone=self.format.timezone or self.db.timezone,
            project_zone=self.db.timezone,
            **values,
        )

    def _define_macros(self, planned: Sequence[Cast]) -> None:
        kinds = [cast.kind for cast in planned]
        kinds += ["text"] if any(cast.nulls or cast.column.map for cast in planned) else []
        for macro in (macro for kind in kinds for macro in MACROS.get(kind, [])):
            if macro not in self._macros:
                self._macros.add(macro)
                self.db.run(render(f"intake/macros/{macro}", formats=formats))

    def _store(self) -> Name:
        groups = group_by_structure(self.tables)
        if self.format.layout != "table":  # so that each file numbers its own lines
            groups = [[table] for table in self.tables]
        rows: Name | None = None
        for group in groups:
            query = self.typed(
                group,
                output=with_flags(self.columns),
                flags=with_flags(self.columns).keys() - self.columns.keys(),
                file_date=file_date(group) if self.is_dated else None,
                rows_before=None if self.row_id.last == "rowid" else self.db.count(rows) if rows else 0,
            )
            if rows:
                self.db.run(compose("insert into {}\n{}", rows, query))
            else:
                rows = self.db.step("rows", query)
        assert rows
        return rows

    # Detecting the decimal mark, and the order of day and month.

    def learn_from_samples(self) -> None:
        for group in group_by_structure(self.tables):
            numbers, dates = self._evidence_fields(group[0])
            self._learn(
                group[0],
                formats.detect_decimal_mark(
                    value for each in numbers for value in casts.sample_values(group, each)[:50]
                ),
                formats.detect_date_order(value for each in dates for value in casts.sample_values(group, each)),
            )

    def learn_from_all_rows(self) -> bool:
        """Searches all rows for evidence that the samples lacked, and returns whether it found any."""
        before = len(self.learned)
        for group in group_by_structure(self.tables):
            numbers, dates = self._evidence_fields(group[0])
            if numbers or dates:
                query = render(
                    "intake/format_evidence", fields=fields_query(group), numbers=numbers, dates=dates, formats=formats
                )
                ((point_margin, date),) = self.db.rows(query)
                mark = None if not point_margin else "." if point_margin > 0 else ","
                self._learn(group[0], mark, formats.detect_date_order([date or ""]))
        return len(self.learned) > before

    def require_one_date_order(self, excluded: Name) -> None:
        """Raises if some dates are day first and others month first, since no date such as 03/04 can be trusted."""
        order = self.learned.get(DATE_ORDER_KEY)
        names = [name for name, column in self.columns.items() if self._lacks_format(column)]
        if not order or not names:
            return
        ((other, pattern),) = (each for each in formats.UNAMBIGUOUS_DATE.items() if each[0] != order)
        found = self.db.rows(
            compose(
                "select _file, name, value from {} "
                "where cause = 'invalid' and name in ({}) and regexp_full_match(value, {}) order by position limit 1",
                *(excluded, names, pattern),
            )
        )
        for file, name, value in found:
            label = next(table.file.label for table in self.tables if table.file.id == file)
            raise DataError(
                f'{label}, column {name}: "{value}" is written {other}, but other dates of this source are {order}.\n'
                "Set date_format to say which is right, or give files that differ a source of their own."
            )

    def _lacks_format(self, column: Column) -> bool:
        return column.is_dated and not (column.date_format or self.format.date_format)

    def _evidence_fields(self, table: Table) -> tuple[list[int], list[int]]:
        """The positions of the number fields if the decimal mark is unknown, and of the dates if their order is."""
        known, types = self.known_formats(table), table.structure.types
        fields = [
            (self.columns[name], position)
            for name, position in self.positions(table).items()
            if position is not None and (not types or types[position] == "VARCHAR")
        ]
        return (
            [position for column, position in fields if column.is_number and not known.decimal_mark],
            [position for column, position in fields if self._lacks_format(column) and not known.date_order],
        )

    def _learn(self, table: Table, mark: str | None, order: str | None) -> None:
        if mark:
            self.learned[decimal_mark_key(table.structure.delimiter)] = mark
        if order:
            self.learned[DATE_ORDER_KEY] = order
