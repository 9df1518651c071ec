"""Writes rows as CSV, JSON or Parquet."""

import re
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from duckdb import DuckDBPyRelation

from warehouse.engine.names import free_name
from warehouse.engine.render import Name, Sql, compose, quote
from warehouse.errors import OptionError

Writer = Callable[[DuckDBPyRelation, Path], None]

# Text that a spreadsheet would run as a formula (CSV injection). A signed number is harmless.
FORMULA = r"^(?:\s*[=+\-@＝＋－＠]|[\t\r\n])"
NUMBER = r"[+-]\d+(?:[.,]\d+)?"
TEXT_TYPES = {"varchar", "enum", "blob", "union", "variant"}

_STRING_OR_NON_FINITE = re.compile(r'("(?:[^"\\]|\\.)*")|-?Infinity|NaN')
_HUGE_INTEGER = re.compile(r"\bU?HUGEINT(?=$|[\[,)])")


def write_csv(rows: DuckDBPyRelation, path: Path) -> None:
    """Every value exactly as it is, for programs to read."""
    rows.write_csv(str(path), header=True)


def write_spreadsheet_csv(rows: DuckDBPyRelation, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front, in the header too."""
    cells = []
    for value, name, kind in zip(_positions(rows), rows.columns, rows.types, strict=True):
        if kind.id in TEXT_TYPES:
            text = compose("cast({} as varchar)", value)
            pattern = "if(regexp_matches({0}, {1}) and not regexp_full_match({0}, {2}), {3} || {0}, {0})"
            value = compose(pattern, text, FORMULA, NUMBER, "'")
        is_formula = re.match(FORMULA, name) and not re.fullmatch(NUMBER, name)
        cells.append(compose("{} as {}", value, Name(f"'{name}" if is_formula else name)))
    write_csv(rows.project(quote(cells)), path)


def write_parquet(rows: DuckDBPyRelation, path: Path) -> None:
    rows.project(quote(parquet_columns(rows))).write_parquet(str(path))


def parquet_columns(rows: DuckDBPyRelation) -> list[Sql]:
    """A select list that keeps every digit. DuckDB would write HUGEINT, the type of an integer sum, as a double."""
    columns = []
    for value, name, kind in zip(_positions(rows), rows.columns, map(str, rows.types), strict=True):
        if (exact := _HUGE_INTEGER.sub("DECIMAL(38,0)", kind)) != kind:
            value = compose("cast({} as {})", value, Sql(exact))
        columns.append(compose("{} as {}", value, Name(name)))
    return columns


def write_json(rows: DuckDBPyRelation, path: Path) -> None:
    """An array of objects. JSON has no infinity or NaN, so those become strings."""
    members = []
    for value, name, kind in zip(_positions(rows), _unique_names(rows.columns), rows.types, strict=True):
        if kind.id == "float":  # or 0.1 would become 0.10000000149011612
            value = compose("cast(cast({} as varchar) as double)", value)
        members += [quote(name), value.text]
    objects = iter(rows.project(f"cast(json_object({', '.join(members)}) as varchar)").iter_rows())
    with path.open("w", encoding="utf-8") as file:
        file.write("[")
        separator = "\n"
        while text := ",\n".join(each for (each,) in islice(objects, 10_000)):
            if "Infinity" in text or "NaN" in text:
                text = _STRING_OR_NON_FINITE.sub(lambda match: match[1] or f'"{match[0]}"', text)
            file.write(separator + text)
            separator = ",\n"
        file.write("\n]\n")


PRINTERS: dict[str, Writer] = {"csv": write_csv, "json": write_json}
SAVERS: dict[str, Writer] = {".csv": write_spreadsheet_csv, ".json": write_json, ".parquet": write_parquet}


def require_target(option: str, path: Path, suffixes: Collection[str]) -> None:
    """Raises unless the path has one of the suffixes and is in an existing folder."""
    if path.suffix.lower() not in suffixes:
        raise OptionError(option, f"the name should end in {' or '.join(suffixes)} (got {path}).")
    if path.is_dir():
        raise OptionError(option, f"{path} is a folder.")
    if not path.parent.is_dir():
        raise OptionError(option, f"there is no folder {path.parent}.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Atomic write: yields a temporary path, which replaces `path` if the block raises nothing."""
    target = path.resolve()
    with TemporaryDirectory(prefix=".writing-", dir=target.parent) as folder:
        draft = Path(folder) / "draft"
        yield draft
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        draft.replace(target)


def _positions(rows: DuckDBPyRelation) -> list[Sql]:
    """Each column by its position, since a query may give two the same name."""
    return [compose("#{}", position) for position in range(1, len(rows.columns) + 1)]


def _unique_names(columns: list[str]) -> list[str]:
    """Repeated names get a number, as in the other formats: a, a_1."""
    chosen: list[str] = []
    for column in columns:
        chosen.append(free_name(column, [*columns, *chosen], first_number=1) if column in chosen else column)
    return chosen
