"""Scans files into one scratch table of typed rows, marking the rows that have a value that cannot be cast."""

import re
from collections.abc import Mapping, Sequence

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.intake import casts, formats, matching
from warehouse.intake.casts import Cast
from warehouse.intake.detect import Detector
from warehouse.intake.opener import Opener
from warehouse.intake.tables import Table, fields_query, file_date, group_by_structure
from warehouse.project.sources import FILE_DATE, Column, with_flags

MACROS = {
    "text": ["trim_text"],
    "number": ["normalize_number", "fits_scale"],
    "datetime": ["parse_time", "to_timestamp", "utc_offset", "translate_words"],
    "time": ["parse_time"],
}


class Scanner:
    """Reads the same columns from several tables, and detects how their numbers and dates are written."""

    def __init__(
        self, opener: Opener, tables: Sequence[Table], columns: dict[str, Column], learned: Mapping[str, str]
    ) -> None:
        self.db: Session = opener.db
        self.opener = opener
        self.format = opener.format
        self.tables = tables
        self.columns = columns
        self.detector = Detector(self.db, self.format, columns, learned)
        self.learned = self.detector.learned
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

    def scan(self) -> Name:
        """A table of the output columns, `_file` and `_flaw`. Each file's rows are contiguous, in order."""
        self.learn_from_samples()
        rows = self.opener.with_repair(self.tables, self._store)
        has_invalid_rows = self.db.value(compose("select 1 from {} where _flaw is not null limit 1", rows))
        if has_invalid_rows and self.learn_from_all_rows():
            self.db.drop(rows)
            rows = self.opener.with_repair(self.tables, self._store)
        for group in group_by_structure(self.tables):
            self.opener.notes += self.detector.notes(group, self.positions(group[0]))
        return rows

    def typed(self, group: Sequence[Table], result: str = "rows", **values: object) -> Sql:
        """A query over the typed values of a group: sql/intake/RESULT.sql."""
        known = self.detector.known_formats(group[0])
        planned = [
            casts.plan(group, name, self.columns[name], number, position, self.format, known)
            for number, (name, position) in enumerate(self.positions(group[0]).items(), 1)
        ]
        self._define_macros(planned)
        return render(
            f"intake/{result}",
            fields=fields_query(group),
            casts=planned,
            by_name={cast.name: cast for cast in planned},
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

    def learn_from_samples(self) -> None:
        for group in group_by_structure(self.tables):
            self.detector.learn_from_sample(group, self.positions(group[0]))

    def learn_from_all_rows(self) -> bool:
        """Searches all rows for evidence that the samples lacked, and returns whether it found any."""
        before = dict(self.learned)
        for group in group_by_structure(self.tables):
            self.detector.learn_from_all_rows(group, self.positions(group[0]))
        return self.learned != before
