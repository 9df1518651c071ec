"""What is mined: rows that a project has loaded as the table `lab.input`."""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.data import WORK
from benchmarks.runner import WAREHOUSE, untimed

TYPES = {"VARCHAR": "text", "DOUBLE": "double", "BOOLEAN": "boolean", "TIMESTAMP": "timestamp", "DATE": "date"}


@dataclass(frozen=True)
class Input:
    name: str
    rows: str | Callable[[], object]  # a query, or what gives a query or an Arrow table
    settings: str = ""  # warehouse.yml

    @property
    def folder(self) -> Path:
        return WORK / "inputs" / self.name

    @property
    def file(self) -> Path:
        return self.folder / "warehouse.duckdb"

    def prepare(self) -> None:
        if not self.file.exists():
            self._write()
        (self.folder / "warehouse.yml").write_text(self.settings)
        untimed(WAREHOUSE, "run", "--project", self.folder)

    def with_model(self, model: dict[str, object]) -> Path:
        """A copy of the project that declares the model `lab.result`, and has yet to build it."""
        project = WORK / "model"
        shutil.rmtree(project, ignore_errors=True)
        shutil.copytree(self.folder, project, ignore=shutil.ignore_patterns("*.parquet"))
        with (project / "marts/lab/mart.yml").open("a") as mart:
            mart.write(f"models: {json.dumps({'result': {'from': 'input', **model}})}\n")
        untimed("sync")
        return project

    def _write(self) -> None:
        import duckdb

        rows = self.rows() if callable(self.rows) else self.rows
        with duckdb.connect() as db:
            db.execute("set enable_progress_bar = false")
            relation = db.sql(rows) if isinstance(rows, str) else db.from_arrow(rows)
            kinds = [TYPES.get(str(kind), "integer") for kind in relation.types]
            source = {
                "path": str(self.folder / "input.parquet"),
                "columns": dict(zip(relation.columns, kinds, strict=True)),
            }
            (self.folder / "marts/lab").mkdir(parents=True, exist_ok=True)
            relation.write_parquet(source["path"])
        (self.folder / "marts/lab/mart.yml").write_text(
            f"kind: independent\nsources: {json.dumps({'input': source})}\n"
        )
