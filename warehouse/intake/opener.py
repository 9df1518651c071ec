"""Opens files as tables, and mends those that DuckDB cannot scan as they are."""

import codecs
import csv
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, TypeVar

import duckdb

from warehouse.engine.render import Name, compose, render
from warehouse.engine.session import Session
from warehouse.errors import DataError, counted
from warehouse.intake import shape as shapes
from warehouse.intake.batch import InputFile, Reject, gist
from warehouse.intake.shape import Shape, ShapeError
from warehouse.intake.tables import LAYOUT_FIELDS, Table, by_shape, fields_query, literally
from warehouse.intake.text import Copies, copy_as_utf8, open_bytes, open_text
from warehouse.project.sources import FileFormat

T = TypeVar("T")
JSON_START = re.compile(r'(?:(?://|#|```).*\n)?\s*\{\s*(?:"[^"\n]*"\s*:|\})')
HEAD_BYTES = 1 << 16
KNOWN_TOPS = 50  # each file is compared with them all
EXTRA_REJECTS = 1000  # how many are listed beyond max_rejects; the rest are only counted
TOO_LONG = f"a row is longer than {shapes.LONGEST_ROW >> 20} MB. Shorten it, or save the file as Parquet."
NOT_THE_FILES_FAULT = (duckdb.OutOfMemoryException, duckdb.FatalException, duckdb.InterruptException)


class Opener:
    """Opens the files of one source. `wanted` are the names that their headers should have."""

    def __init__(self, db: Session, file_format: FileFormat, wanted: Sequence[str] = ()) -> None:
        self.db = db
        self.format = file_format
        self.wanted = wanted
        self.copies = Copies(db)
        self.notes: list[str] = []
        self._by_top: dict[str, Shape] = {}  # by all the text down to the end of the header

    def close(self) -> None:
        self.copies.close()

    def open(self, file: InputFile) -> Table:
        with open_bytes(file.path, file.label) as stream:
            gzipped = not hasattr(stream, "raw")
            start = stream.read(HEAD_BYTES)
            while start.count(b"\n", 0, -1) < 3 and b"\r" not in start and len(start) < shapes.LONGEST_ROW:
                if not (more := stream.read(HEAD_BYTES)):
                    break
                start += more
            complete = not stream.read(1)
        if start.startswith(b"PAR1") and b"\0" in start:
            return self._parquet(file)
        if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise DataError(f"{file.label}: this is a workbook or a zip archive. Save or unpack it as CSV.")
        if self.format.encoding in (None, "utf-8", "utf-8-sig") and b"\0" not in start[:4]:
            try:
                head = codecs.getincrementaldecoder("utf-8-sig")().decode(start, complete)
            except UnicodeDecodeError:
                pass
            else:
                return self._from_head(file, file.path, head, complete, gzipped)
        path = self._as_utf8(file)
        with open_text(path, file.label) as text:
            return self._from_head(file, path, text.read(shapes.LONGEST_ROW), not text.read(1), False)

    def mending(self, tables: Sequence[Table], attempt: Callable[[], T]) -> T:
        """Does something that scans the tables, again after mending those that turn out to need it."""
        while True:
            with self.db.scope() as keep:
                try:
                    result = attempt()
                except NOT_THE_FILES_FAULT:
                    raise
                except duckdb.Error:
                    if not sum(self._mend(group) for group in by_shape(tables)):
                        raise
                else:
                    keep += [result] if isinstance(result, Name) else []
                    return result

    def _mend(self, group: Sequence[Table]) -> int:
        """Finds the tables that cannot be scanned, by halving the group, and says how many it mended."""
        table, half = group[0], len(group) // 2
        try:
            self.db.rows(compose("select max(hash(*columns(*))) from (\n{}\n)", fields_query(group)))
        except NOT_THE_FILES_FAULT:
            raise
        except duckdb.Error as error:
            if half:
                return self._mend(group[:half]) + self._mend(group[half:])
            if table.shape.kind == "parquet":
                raise _damaged(table.file, error) from None
            if table.path == table.file.path and re.search("(?i)invalid (unicode|utf-8)", str(error)):
                self._recode(table)
            elif table.shape.kind != "jsonl" and not table.tidy:
                self._tidy(table)
            else:
                problem = TOO_LONG if re.search("(?i)maximum line size|parallel csv", str(error)) else gist(error)
                raise DataError(f"{table.file.label}: cannot read it as {table.shape.kind}: {problem}") from None
            return 1
        return 0

    def _as_utf8(self, file: InputFile) -> Path:
        path = self.copies.new()
        encoding = copy_as_utf8(file, self.format.encoding, path)
        if not self.format.encoding and not encoding.lower().startswith("utf"):
            self.notes.append(f"{file.label} is not UTF-8, so it was read as {encoding}. If it is not, set encoding.")
        return path

    def _recode(self, table: Table) -> None:
        table.path, table.shape = self._as_utf8(table.file), replace(table.shape, gzipped=False)

    def _from_head(self, file: InputFile, path: Path, head: str, complete: bool, gzipped: bool) -> Table:
        if not complete:
            head = head[: max(head.rfind("\n"), head.rfind("\r")) + 1] or head
        for top, shape in self._by_top.items():
            if head.startswith(top) and not shapes.is_padded(head, shape):
                return Table(file, path, shape if shape.gzipped == gzipped else replace(shape, gzipped=gzipped))
        if not head.strip():
            raise DataError(f"{file.label} is empty: it has not even a header. Export it again, or remove it.")
        if self.format.layout != "table":
            table = Table(file, path, replace(self._layout(file, head), gzipped=gzipped))
            if shapes.mixes_line_ends(shapes.top_lines(head, table.shape.lines_above + 1)):
                self._tidy(table)
            return table
        if JSON_START.match(head) and not self.format.delimiter:
            return self._json_lines(file, path, head, gzipped)
        if re.match(r'\s*\[\s*\{\s*"', head):
            raise DataError(f"{file.label}: this is one JSON array. Write it as JSON Lines, an object a line.")
        try:
            shape = replace(shapes.find_shape(head, self.format, self.wanted), gzipped=gzipped)
            rows = shapes.sample(head, shape)[shape.has_header :]
        except ShapeError as error:
            raise DataError(f"{file.label}, {error}") from None
        if not shape.names:
            raise DataError(f"{file.label} is empty: it has no header and no rows. Export it again, or remove it.")
        table = Table(file, path, shape)
        table.sample = [fields for _, fields in rows if table.fits(fields)]
        top = shapes.top_lines(head, rows[0].line - 1) if rows else head
        is_settled = all(shape.names) and not top.rstrip("\r\n ").endswith(shape.delimiter)  # whatever rows follow
        if shapes.misleads_duckdb(top, shape) or shapes.is_padded(head, shape):
            self._tidy(table)
        elif shape.has_header and rows and is_settled and len(self._by_top) < KNOWN_TOPS:
            self._by_top[top] = shape
        return table

    def _parquet(self, file: InputFile) -> Table:
        try:
            columns = self.db.columns(compose("from read_parquet({}, hive_partitioning = false)", literally(file.path)))
        except (duckdb.Error, UnicodeError) as error:
            raise _damaged(file, error) from None
        return Table(file, file.path, Shape("parquet", tuple(columns), types=tuple(columns.values())))

    def _layout(self, file: InputFile, head: str) -> Shape:
        if self.format.layout == "sequences":
            if not re.search(r"(^|\s)-[12](\s|$)", head):
                raise DataError(f"{file.label}: this is not in SPMF form, where -1 ends a step and -2 a sequence.")
            return Shape(
                "sequences", LAYOUT_FIELDS["sequences"], lines_above=self.format.skip_lines or 0, delimiter=" "
            )
        delimiter = self.format.delimiter or max(
            " " + shapes.DELIMITERS, key=lambda each: each != " " and head.count(each)
        )
        above = (self.format.skip_lines or 0) + bool(self.format.header)
        return Shape("baskets", LAYOUT_FIELDS["baskets"], lines_above=above, delimiter=delimiter)

    def _json_lines(self, file: InputFile, path: Path, head: str, gzipped: bool) -> Table:
        if path == file.path:
            with open_bytes(path, file.label) as stream:
                if stream.read(3) == codecs.BOM_UTF8:  # which DuckDB's JSON reader refuses
                    path, gzipped = self.copies.new(), False
                    copy_as_utf8(file, "utf-8-sig", path)
        query = render("intake/json_keys", path=literally(path), gzipped=gzipped)
        try:
            names = tuple(name for (name,) in self.db.rows(query))
        except (duckdb.InvalidInputException, duckdb.IOException) as error:
            problem = re.sub(r'^Malformed JSON in file ".*", |[. ]*(Try .*)?$', "", gist(error))
            raise DataError(f"{file.label}: this is not JSON Lines, an object a line ({problem}).") from None
        if len(names) > shapes.MOST_FIELDS:
            raise DataError(
                f"{file.label}: its objects have {len(names):,} different keys, and the limit is "
                f"{shapes.MOST_FIELDS:,}. Give every object the same keys."
            )
        if None in names:
            raise DataError(f"{file.label}: this is not JSON Lines, an object a line (one line is some other value).")
        if not names:
            raise DataError(f"{file.label} is empty: its objects have no keys. Export it again, or remove it.")
        return Table(file, path, Shape("jsonl", names, gzipped=gzipped))

    def _tidy(self, table: Table) -> None:
        """Copies a file with one kind of line end, and of a table only the well-formed rows."""
        path = self.copies.new()
        try:
            with path.open("w", encoding="utf-8", newline="") as copy:
                if table.shape.kind == "csv":
                    self._copy_rows(table, copy)
                else:
                    with open_text(table.path, table.file.label) as text:
                        copy.writelines(line.rstrip("\r\n") + "\n" for line in text)
        except UnicodeDecodeError:
            self._recode(table)
            self._tidy(table)
        else:
            table.tidy = path

    def _copy_rows(self, table: Table, copy: IO[str]) -> None:
        """Rejects the ragged ones."""
        write, width = csv.writer(copy).writerow, len(table.shape.names)
        table.ragged, table.ragged_count = [], 0
        try:
            for line, fields in table.rows(strict=True):
                if table.fits(fields):
                    if write(fields[:width]) > shapes.LONGEST_ROW:
                        raise ShapeError(line, TOO_LONG)
                    continue
                table.ragged_count += 1
                if table.ragged_count <= self.format.max_rejects + EXTRA_REJECTS:
                    first = "the header" if table.shape.has_header else "the first row"
                    reason = f"has {counted(len(fields), 'field')}, but {first} has {width}"
                    table.ragged.append(
                        Reject(table.file.label, line, None, table.shape.delimiter.join(fields), reason)
                    )
        except ShapeError as error:
            earlier = "".join(f"{each.file}, line {each.line}: the row {each.reason}.\n" for each in table.ragged[:1])
            raise DataError(f"{earlier}{table.file.label}, {error}") from None


def _damaged(file: InputFile, error: Exception) -> DataError:
    return DataError(f"{file.label}: this Parquet file is damaged or cut short ({gist(error)}). Copy it again.")
