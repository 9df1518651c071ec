"""A `Session` whose steps run on Spark.

Each table on the cluster has an empty twin in DuckDB. So DuckDB checks every statement, and says what its
columns are called and what types they have, while Spark holds the rows. Those go to and fro as Parquet.
"""

import shutil
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from pyspark.sql import DataFrame

from warehouse.engine.render import Name, Sql, compose
from warehouse.engine.session import Session
from warehouse.engine.spark import dialect
from warehouse.engine.spark.cluster import connected, is_local, plainly
from warehouse.errors import UsageError, WarehouseError

SMALL = 200_000  # rows; a table with no more is sent to every executor, so that joining it shuffles nothing


@dataclass(frozen=True)
class Held:
    """A table or a view on the cluster."""

    view: str
    columns: Mapping[str, str]
    rows: int | None = None


@dataclass(frozen=True)
class Pending:
    """Stands in for a relation: nothing runs until its rows are wanted."""

    db: "SparkSession"
    query: Sql

    def to_arrow_table(self) -> Any:
        return self.db.local.relation(self.db.bring_home(self.query)).to_arrow_table()


class SparkSession(Session):
    """Shares the scratch names and scopes of `local`, and ends with the scope that it was made in."""

    has_ordered_lists = False

    def __init__(self, local: Session, url: str | None, folder: Path | None, config: Mapping[str, str | bool]) -> None:
        if folder is None and not is_local(url):
            raise UsageError(
                "A cluster needs a folder that it shares with this machine. "
                "Name one with --spark-folder, or as `spark: {folder: …}` in warehouse.yml."
            )
        self.connection, self.spill, self.timezone = local.connection, local.spill, local.timezone
        self._taken, self._cleanups, self.uses_python = local._taken, local._cleanups, local.uses_python
        self.local, self.script = local, []
        self.loosely_numbered: set[str] = set()  # labels of the steps whose row numbers need only be distinct
        self._held: dict[str, Held] = {}
        self._serial = count(1)
        self._ending = ExitStack()
        self._cleanups.append((self._unused("spark"), self._ending.close))
        self.spark = self._ending.enter_context(connected(url, config))
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        self.folder = Path(mkdtemp(prefix="lodestar-", dir=folder))
        self._ending.callback(shutil.rmtree, self.folder, ignore_errors=True)
        if folder:  # executors may run as other users
            shutil.copymode(folder, self.folder)
        with plainly():
            for key, value in {**dialect.SETTINGS, "spark.sql.session.timeZone": local.timezone}.items():
                self.spark.conf.set(key, value)

    # What methods call.

    def run(self, statement: Sql) -> int:
        """DuckDB's own tuning means nothing here."""
        if statement.text.startswith(("set ", "reset ")):
            return 0
        raise UsageError("These options need a step that only DuckDB can run.")

    def step(self, label: str, query: Sql) -> Name:
        """The rows are computed now and their plan is cut off, or it would grow with each level."""
        name = self._twin(label, query)
        with plainly():
            frame = self.frame(query, any_numbers=label in self.loosely_numbered).localCheckpoint(eager=False)
            rows = frame.count()
            self._hold(name, frame.hint("broadcast") if rows <= SMALL else frame, "cache table", rows)
        return name

    def view(self, label: str, query: Sql) -> Name:
        name = self.local.view(label, query)
        with plainly():
            self._hold(name, self.frame(query), "create temporary view")
        return name

    def rows(self, query: Sql) -> list[tuple[Any, ...]]:
        with plainly():
            rows = self.frame(query).collect()
        self.script.pop()
        return [tuple(row) for row in rows]

    def count(self, table: Name) -> int:
        known = self._locate(table).rows
        return super().count(table) if known is None else known

    def columns(self, table: Name | Sql) -> dict[str, str]:
        return self.local.columns(table)

    def relation(self, query: Sql) -> Any:
        self.local.relation(query)
        return Pending(self, query)

    # Rows to and from the cluster.

    def frame(self, query: Sql, *, any_numbers: bool = False) -> DataFrame:
        def locate(table: Name) -> tuple[str, Mapping[str, str]]:
            held = self._locate(table)
            return held.view, held.columns

        self.local.columns(query)
        self.script.append(Sql(dialect.translate(query.text, locate, any_numbers=any_numbers)))
        return self.spark.sql(self.script[-1].text)

    def holds(self, table: Name) -> bool:
        return str(table).lower() in self._held

    def hand_over(self, table: Name, wanted: Iterable[str] | None = None) -> None:
        """Lets the cluster read a DuckDB table, or some of its columns."""
        if self.holds(table):
            return
        kinds = self.local.columns(table)
        columns = {column: kinds[column] for column in list(wanted or ()) or kinds}
        path = self.folder / f"in_{next(self._serial)}"
        listed = [
            compose("{} as {}", dialect.for_parquet(Name(column), kind), Name(f"c{place}"))
            for place, (column, kind) in enumerate(columns.items())
        ]
        copy = compose("copy (select {} from {}) to {} (format parquet, per_thread_output)", listed, table, path)
        rows = self.local.value(copy)
        with plainly():
            self._hold(table, self.spark.read.parquet(f"file://{path}"), rows=rows, columns=columns)

    def adopt(self, table: Name, *, path: str | None = None) -> Name:
        """Names a table of Spark's catalog, or the Parquet at a path or URL."""
        try:
            with plainly():
                frame = self.spark.read.parquet(path) if path else self.spark.table(dialect.spark_name(table))
                kinds = frame.dtypes
        except UsageError as error:
            raise UsageError(f'"{table}" is not in the warehouse, and Spark cannot read it. {error}') from None
        nulls = [compose("cast(null as {}) as {}", dialect.duckdb_type(kind), Name(column)) for column, kind in kinds]
        name = self._twin("outside", compose("select {}", nulls))
        with plainly():
            self._hold(name, frame)
        return name

    def bring_home(self, query: Sql) -> Sql:
        """Runs a query on the cluster, and gives one that reads its rows in DuckDB, in the same order."""
        columns, path = self.local.columns(query), self.folder / f"out_{next(self._serial)}"
        with plainly():
            self.frame(query).toDF(*(f"c{place}" for place in range(len(columns)))).write.parquet(f"file://{path}")
        listed = [
            compose("cast({} as {}) as {}", Name(f"c{place}"), Sql(kind), Name(column))
            for place, (column, kind) in enumerate(columns.items())
        ]
        files = sorted(path.glob("*.parquet"), key=lambda file: (int(file.name.split("-")[1]), file.name))
        if not files:
            raise WarehouseError(
                f"Spark wrote its result where this machine cannot see it. Share {path.parent.parent}."
            )
        return compose("select {} from read_parquet([{}], hive_partitioning = false)", listed, files)

    def _twin(self, label: str, query: Sql) -> Name:
        return self.local.step(label, compose("select * from (\n{}\n) limit 0", query))

    def _locate(self, table: Name) -> Held:
        self.hand_over(table)
        return self._held[str(table).lower()]

    def _hold(
        self,
        name: Name,
        frame: DataFrame,
        verb: str | None = None,
        rows: int | None = None,
        columns: Mapping[str, str] | None = None,
    ) -> None:
        """`verb` turns the script's last query into the statement that stands for this."""
        key = str(name).lower()
        stem = "".join(letter for letter in name.last.lower() if letter.isascii() and letter.isidentifier())
        held = self._held[key] = Held(f"{stem}_{next(self._serial)}", columns or self.local.columns(name), rows)
        frame.toDF(*held.columns).createOrReplaceTempView(held.view)
        if verb:
            self.script[-1] = Sql(f"{verb} {held.view} as\n{self.script[-1]}")
        else:
            self.script.append(Sql(f"-- {held.view} holds the rows of {name.last!r}"))

        def release() -> None:
            self._held.pop(key, None)
            with suppress(WarehouseError), plainly():  # the cluster may be what has failed
                self.spark.catalog.dropTempView(held.view)

        self._cleanups.append((name, release))
