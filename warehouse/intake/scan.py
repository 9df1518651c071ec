"""Scans tables into one scratch table of typed rows, in which the flawed rows are marked."""

import re
from collections.abc import Mapping, Sequence

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.errors import DataError
from warehouse.intake import casts, spelling
from warehouse.intake.casts import Cast
from warehouse.intake.opener import Opener
from warehouse.intake.spelling import ORDER_TOPIC, Spelling, mark_topic
from warehouse.intake.tables import Table, by_shape, fields_query, file_date
from warehouse.project.sources import FILE_DATE, Column, with_flags

MACROS = {
    "text": ["trimmed"],
    "number": ["plain_number", "is_exact"],
    "moment": ["clock", "moment", "offset"],
    "time": ["clock"],
}


class Scanner:
    """Reads the same columns from some tables, and learns how they are spelled."""

    def __init__(
        self, opener: Opener, tables: Sequence[Table], columns: dict[str, Column], learned: Mapping[str, str]
    ) -> None:
        self.db: Session = opener.db
        self.opener = opener
        self.format = opener.format
        self.tables = tables
        self.columns = columns
        self.learned = dict(learned)
        # Rows are told apart by DuckDB's rowid, unless a column of that name hides it.
        self.row = Name("_row" if "rowid" in map(str.lower, columns) else "rowid")
        self.is_dated = any(re.search(rf"(?i)\b{FILE_DATE}\b", column.sql or "") for column in columns.values())
        self._positions: dict[object, dict[str, int | None]] = {}
        self._macros: set[str] = set()

    def positions(self, table: Table) -> dict[str, int | None]:
        if table.shape not in self._positions:
            by_position = self.format.header is False or not self.opener.wanted
            self._positions[table.shape] = casts.positions(table, self.columns, by_position)
        return self._positions[table.shape]

    def spelling(self, table: Table) -> Spelling:
        return spelling.spelling_for(table.shape.delimiter, self.format.decimal, self.learned)

    def scan(self) -> Name:
        """The output columns, `_file`, `_flaw` and `_total`. Each file's rows stand together, in order."""
        self.learn_from_samples()
        rows = self.opener.mending(self.tables, self._store)
        flawed = self.db.value(compose("select 1 from {} where _flaw is not null limit 1", rows))
        if flawed and self.learn_from_all_rows():
            self.db.drop(rows)
            rows = self.opener.mending(self.tables, self._store)
        return rows

    def typed(self, group: Sequence[Table], result: str = "rows", **values: object) -> Sql:
        """A query over the typed values of a group: sql/intake/RESULT.sql."""
        known = self.spelling(group[0])
        planned = [
            casts.plan(group, name, self.columns[name], number, position, self.format, known)
            for number, (name, position) in enumerate(self.positions(group[0]).items(), 1)
        ]
        self._define_macros(planned)
        shape = group[0].shape
        return render(
            f"intake/{result}",
            fields=fields_query(group),
            all_fields=[Sql(f"f{position}") for position in range(len(shape.names))],
            casts=planned,
            by_name={cast.name: cast for cast in planned},
            find_totals=self.format.find_totals and shape.kind == "csv" and len(shape.names) > 1,
            spelling=spelling,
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
                self.db.run(render(f"intake/macros/{macro}", spelling=spelling))

    def _store(self) -> Name:
        groups = by_shape(self.tables)
        if self.format.layout != "table":  # so that each file numbers its own lines
            groups = [[table] for table in self.tables]
        rows: Name | None = None
        for group in groups:
            query = self.typed(
                group,
                output=with_flags(self.columns),
                flags=with_flags(self.columns).keys() - self.columns.keys(),
                file_date=file_date(group) if self.is_dated else None,
                rows_before=None if self.row.last == "rowid" else self.db.count(rows) if rows else 0,
            )
            if rows:
                self.db.run(compose("insert into {}\n{}", rows, query))
            else:
                rows = self.db.step("rows", query)
        assert rows
        return rows

    # Learning the decimal mark, and the order of day and month.

    def learn_from_samples(self) -> None:
        for group in by_shape(self.tables):
            numbers, dates = self._undecided(group[0])
            self._learn(
                group[0],
                spelling.proven_mark(value for each in numbers for value in casts.sampled(group, each)[:50]),
                spelling.proven_order(value for each in dates for value in casts.sampled(group, each)),
            )

    def learn_from_all_rows(self) -> bool:
        """Looks for proof that the samples did not hold, and says if it found any."""
        before = len(self.learned)
        for group in by_shape(self.tables):
            numbers, dates = self._undecided(group[0])
            if numbers or dates:
                query = render(
                    "intake/proof", fields=fields_query(group), numbers=numbers, dates=dates, spelling=spelling
                )
                ((lead, proof),) = self.db.rows(query)
                mark = None if not lead else "." if lead > 0 else ","
                self._learn(group[0], mark, spelling.proven_order([proof or ""]))
        return len(self.learned) > before

    def refuse_mixed_orders(self, aside: Name) -> None:
        """Where some dates are day first and others month first, no date such as 03/04 can be trusted."""
        order = self.learned.get(ORDER_TOPIC)
        names = [name for name, column in self.columns.items() if self._lacks_format(column)]
        if not order or not names:
            return
        ((other, proof),) = (each for each in spelling.ORDER_PROOF.items() if each[0] != order)
        found = self.db.rows(
            compose(
                "select _file, name, value from {} "
                "where cause = 'flaw' and name in ({}) and regexp_full_match(value, {}) order by position limit 1",
                *(aside, names, proof),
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

    def _undecided(self, table: Table) -> tuple[list[int], list[int]]:
        """The fields that could tell the decimal mark, and the order, where those are not known."""
        known, types = self.spelling(table), table.shape.types
        fields = [
            (self.columns[name], position)
            for name, position in self.positions(table).items()
            if position is not None and (not types or types[position] == "VARCHAR")
        ]
        return (
            [position for column, position in fields if column.is_number and not known.mark],
            [position for column, position in fields if self._lacks_format(column) and not known.order],
        )

    def _learn(self, table: Table, mark: str | None, order: str | None) -> None:
        if mark:
            self.learned[mark_topic(table.shape.delimiter)] = mark
        if order:
            self.learned[ORDER_TOPIC] = order
