"""Opens files as tables, and makes repaired copies of those that DuckDB cannot scan as they are."""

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
from warehouse.intake import sniffer
from warehouse.intake.batch import EmptyFileError, InputFile, Reject, error_summary
from warehouse.intake.sniffer import FileStructure, MalformedTextError
from warehouse.intake.tables import LAYOUT_FIELDS, Table, escape_glob, fields_query, group_by_structure
from warehouse.intake.text import TempCopies, copy_as_utf8, open_bytes, open_text
from warehouse.project.sources import FileFormat

T = TypeVar("T")
JSON_START = re.compile(r'(?:(?://|#|```).*\n)?\s*\{\s*(?:"[^"\n]*"\s*:|\})')
HEAD_BYTES = 1 << 16
MAX_CACHED_HEADERS = 50  # headers to remember; each file is compared with all of them
EXTRA_REJECTS = 1000  # how many are listed beyond max_rejects; the rest are only counted
TOO_LONG = f"a row is longer than {sniffer.MAX_ROW_BYTES >> 20} MB. Shorten it, or save the file as Parquet."
ENGINE_ERRORS = (duckdb.OutOfMemoryException, duckdb.FatalException, duckdb.InterruptException)


class Opener:
    """Opens the files of one source. `expected_names` are the columns that their headers should have."""

    def __init__(self, db: Session, file_format: FileFormat, expected_names: Sequence[str] = ()) -> None:
        self.db = db
        self.format = file_format
        self.expected_names = expected_names
        self.copies = TempCopies(db)
        self.notes: list[str] = []
        self._structure_cache: dict[str, FileStructure] = {}  # keyed by a file's text up to the end of its header

    def close(self) -> None:
        self.copies.close()

    def open(self, file: InputFile) -> Table:
        """Opens a file that is no workbook or archive."""
        with open_bytes(file.path, file.label) as stream:
            gzipped = not hasattr(stream, "raw")
            start = stream.read(HEAD_BYTES)
            while start.count(b"\n", 0, -1) < 3 and b"\r" not in start and len(start) < sniffer.MAX_ROW_BYTES:
                if not (more := stream.read(HEAD_BYTES)):
                    break
                start += more
            complete = not stream.read(1)
        if start.startswith(b"PAR1") and b"\0" in start:
            return self._parquet(file)
        if file.is_sheet or (self.format.encoding in (None, "utf-8", "utf-8-sig") and b"\0" not in start[:4]):
            try:
                head = codecs.getincrementaldecoder("utf-8-sig")().decode(start, complete)
            except UnicodeDecodeError:
                pass
            else:
                return self._from_head(file, file.path, head, complete, gzipped)
        path = self._as_utf8(file)
        with open_text(path, file.label) as text:
            return self._from_head(file, path, text.read(sniffer.MAX_ROW_BYTES), not text.read(1), False)

    def with_repair(self, tables: Sequence[Table], attempt: Callable[[], T]) -> T:
        """Calls `attempt`, which scans the tables. If the scan fails, repairs the files at fault and retries."""
        while True:
            with self.db.scope() as keep:
                try:
                    result = attempt()
                except ENGINE_ERRORS:
                    raise
                except duckdb.Error:
                    if not sum(self._repair(group) for group in group_by_structure(tables)):
                        raise
                else:
                    keep += [result] if isinstance(result, Name) else []
                    return result

    def _repair(self, group: Sequence[Table]) -> int:
        """Bisects the group to find the tables that cannot be scanned, and returns how many it repaired."""
        table, half = group[0], len(group) // 2
        try:
            self.db.rows(compose("select max(hash(*columns(*))) from (\n{}\n)", fields_query(group)))
        except ENGINE_ERRORS:
            raise
        except duckdb.Error as error:
            if half:
                return self._repair(group[:half]) + self._repair(group[half:])
            if table.structure.kind == "parquet":
                raise _damaged(table.file, error) from None
            if table.path == table.file.path and re.search("(?i)invalid (unicode|utf-8)", str(error)):
                self._convert_to_utf8(table)
            elif table.structure.kind != "jsonl" and not table.clean_copy:
                self._make_clean_copy(table)
            else:
                problem = (
                    TOO_LONG if re.search("(?i)maximum line size|parallel csv", str(error)) else error_summary(error)
                )
                raise DataError(f"{table.file.label}: cannot read it as {table.structure.kind}: {problem}") from None
            return 1
        return 0

    def _as_utf8(self, file: InputFile) -> Path:
        path = self.copies.new()
        encoding = copy_as_utf8(file, self.format.encoding, path)
        if not self.format.encoding and not encoding.lower().startswith("utf"):
            self.notes.append(f"{file.label} is not UTF-8, so it was read as {encoding}. If it is not, set encoding.")
        return path

    def _convert_to_utf8(self, table: Table) -> None:
        table.path, table.structure = self._as_utf8(table.file), replace(table.structure, gzipped=False)

    def _from_head(self, file: InputFile, path: Path, head: str, complete: bool, gzipped: bool) -> Table:
        if not complete:
            head = head[: max(head.rfind("\n"), head.rfind("\r")) + 1] or head
        for preamble, structure in self._structure_cache.items():
            if (
                head.startswith(preamble)
                and structure.is_sheet == file.is_sheet
                and not sniffer.is_padded(head, structure)
            ):
                return Table(
                    file, path, structure if structure.gzipped == gzipped else replace(structure, gzipped=gzipped)
                )
        if not head.strip():
            raise EmptyFileError(f"{file.label} is empty: it has not even a header. Export it again, or remove it.")
        if self.format.layout != "table":
            table = Table(file, path, replace(self._layout(file, head), gzipped=gzipped))
            if sniffer.mixes_line_ends(sniffer.first_lines(head, table.structure.lines_above + 1)):
                self._make_clean_copy(table)
            return table
        if JSON_START.match(head) and not self.format.delimiter:
            return self._json_lines(file, path, head, gzipped)
        if re.match(r'\s*\[\s*\{\s*"', head):
            raise DataError(f"{file.label}: this is one JSON array. Write it as JSON Lines, an object a line.")
        file_format = self.format.model_copy(update={"delimiter": ",", "quote": "double"} if file.is_sheet else {})
        try:
            structure = sniffer.sniff_csv(head, file_format, self.expected_names)
            structure = replace(structure, gzipped=gzipped, is_sheet=file.is_sheet)
            rows = sniffer.sample(head, structure)[structure.has_header :]
        except MalformedTextError as error:
            raise DataError(f"{file.label}, {error}") from None
        if not structure.names:
            raise EmptyFileError(f"{file.label} is empty: it has no header and no rows. Export it again, or remove it.")
        table = Table(file, path, structure)
        table.sample = [fields for _, fields in rows if table.fits(fields)]
        preamble = sniffer.first_lines(head, rows[0].line - 1) if rows else head
        # With an unnamed or trailing column, the structure depends on the rows too, and cannot be cached.
        header_is_complete = all(structure.names) and not preamble.rstrip("\r\n ").endswith(structure.delimiter)
        if sniffer.misleads_duckdb(preamble, structure) or sniffer.is_padded(head, structure):
            self._make_clean_copy(table)
        elif structure.has_header and rows and header_is_complete and len(self._structure_cache) < MAX_CACHED_HEADERS:
            self._structure_cache[preamble] = structure
        return table

    def _parquet(self, file: InputFile) -> Table:
        try:
            columns = self.db.columns(
                compose("from read_parquet({}, hive_partitioning = false)", escape_glob(file.path))
            )
        except (duckdb.Error, UnicodeError) as error:
            raise _damaged(file, error) from None
        return Table(file, file.path, FileStructure("parquet", tuple(columns), types=tuple(columns.values())))

    def _layout(self, file: InputFile, head: str) -> FileStructure:
        if self.format.layout == "sequences":
            if not re.search(r"(^|\s)-[12](\s|$)", head):
                raise DataError(f"{file.label}: this is not in SPMF form, where -1 ends a step and -2 a sequence.")
            return FileStructure(
                "sequences", LAYOUT_FIELDS["sequences"], lines_above=self.format.skip_lines or 0, delimiter=" "
            )
        delimiter = self.format.delimiter or max(
            " " + sniffer.DELIMITERS, key=lambda each: each != " " and head.count(each)
        )
        above = (self.format.skip_lines or 0) + bool(self.format.header)
        return FileStructure("baskets", LAYOUT_FIELDS["baskets"], lines_above=above, delimiter=delimiter)

    def _json_lines(self, file: InputFile, path: Path, head: str, gzipped: bool) -> Table:
        if path == file.path:
            with open_bytes(path, file.label) as stream:
                if stream.read(3) == codecs.BOM_UTF8:  # which DuckDB's JSON reader refuses
                    path, gzipped = self.copies.new(), False
                    copy_as_utf8(file, "utf-8-sig", path)
        query = render("intake/json_keys", path=escape_glob(path), gzipped=gzipped)
        try:
            names = tuple(name for (name,) in self.db.rows(query))
        except (duckdb.InvalidInputException, duckdb.IOException) as error:
            problem = re.sub(r'^Malformed JSON in file ".*", |[. ]*(Try .*)?$', "", error_summary(error))
            raise DataError(f"{file.label}: this is not JSON Lines, an object a line ({problem}).") from None
        if len(names) > sniffer.MAX_FIELDS:
            raise DataError(
                f"{file.label}: its objects have {len(names):,} different keys, and the limit is "
                f"{sniffer.MAX_FIELDS:,}. Give every object the same keys."
            )
        if None in names:
            raise DataError(f"{file.label}: this is not JSON Lines, an object a line (one line is some other value).")
        if not names:
            raise DataError(f"{file.label} is empty: its objects have no keys. Export it again, or remove it.")
        return Table(file, path, FileStructure("jsonl", names, gzipped=gzipped))

    def _make_clean_copy(self, table: Table) -> None:
        """Copies a file with uniform line endings. Of a CSV file, only the well-formed rows are copied."""
        path = self.copies.new()
        try:
            with path.open("w", encoding="utf-8", newline="") as copy:
                if table.structure.kind == "csv":
                    self._copy_rows(table, copy)
                else:
                    with open_text(table.path, table.file.label) as text:
                        copy.writelines(line.rstrip("\r\n") + "\n" for line in text)
        except UnicodeDecodeError:
            self._convert_to_utf8(table)
            self._make_clean_copy(table)
        else:
            table.clean_copy = path

    def _copy_rows(self, table: Table, copy: IO[str]) -> None:
        """Copies the rows that have the right number of fields, and records the others as rejects."""
        write, width = csv.writer(copy).writerow, len(table.structure.names)
        table.ragged, table.ragged_count = [], 0
        try:
            for line, fields in table.rows(strict=True):
                if table.fits(fields):
                    if write(fields[:width]) > sniffer.MAX_ROW_BYTES:
                        raise MalformedTextError(line, TOO_LONG)
                    continue
                table.ragged_count += 1
                if table.ragged_count <= self.format.max_rejects + EXTRA_REJECTS:
                    first = "the header" if table.structure.has_header else "the first row"
                    reason = f"has {counted(len(fields), 'field')}, but {first} has {width}"
                    table.ragged.append(
                        Reject(table.file.label, line, None, table.structure.delimiter.join(fields), reason)
                    )
        except MalformedTextError as error:
            earlier = "".join(f"{each.file}, line {each.line}: the row {each.reason}.\n" for each in table.ragged[:1])
            raise DataError(f"{earlier}{table.file.label}, {error}") from None


def _damaged(file: InputFile, error: Exception) -> DataError:
    return DataError(
        f"{file.label}: this Parquet file is damaged or cut short ({error_summary(error)}). Copy it again."
    )
