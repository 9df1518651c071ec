"""warehouse.yml: where the file goes, and how a run behaves."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field

from warehouse.engine.session import Session
from warehouse.errors import UsageError
from warehouse.project.declaration import Declaration, TimeZone
from warehouse.project.documents import parse_yaml, read_text, read_yaml

Engine = Annotated[Literal["duckdb", "spark"], Field(description="What does the work. The result lands in DuckDB.")]
SparkUrl = Annotated[
    str | None, Field(min_length=1, description="Spark's master URL, or a Spark Connect URL. Default: local mode.")
]
SparkFolder = Annotated[
    str | None, Field(min_length=1, description="A folder that this machine and the cluster see at the same path.")
]


class SparkSettings(Declaration):
    """The cluster for `engine: spark`."""

    url: SparkUrl = None
    folder: SparkFolder = None
    config: dict[str, str | bool] = Field({}, description="Spark's own settings, such as `spark.executor.memory`.")


class EngineOptions(Declaration):
    """Where one-off mining runs. These override `spark` in warehouse.yml."""

    engine: Engine = "duckdb"
    spark_url: SparkUrl = None
    spark_folder: SparkFolder = None


class Settings(Declaration):
    """The settings in warehouse.yml."""

    database: str = Field("warehouse.duckdb", min_length=1, description="The file to publish.")
    memory_limit: str | None = Field(
        None, pattern=r"(?i)^\d+(\.\d+)? ?[KMGT]i?B$", description="DuckDB's memory limit, such as `2GB`."
    )
    threads: int | None = Field(None, ge=1, le=1024, description="How many threads to use. Default: one per core.")
    timezone: TimeZone = Field("UTC", description="The time zone in which days begin and end.")
    keep_versions: int = Field(2, ge=0, le=1000, description="How many earlier versions to keep for `rollback`.")
    after_publish: str | None = Field(None, description="A shell command to run after a new file is published.")
    on_failure: str | None = Field(None, description="A shell command to run after a run fails.")
    spark: SparkSettings = Field(default_factory=SparkSettings, description="The cluster for `engine: spark`.")

    @classmethod
    def read(cls, directory: Path) -> Self:
        path = directory / "warehouse.yml"
        if not path.exists():
            return cls()
        origin = read_yaml(path, path.name)
        settings = cls.parse(origin.node, origin)
        if os.path.isdir(directory / settings.database):  # noqa: PTH112 (Path fails on a long name)
            raise (origin / "database").error(f'"{settings.database}" is a folder. Name a file, such as shop.duckdb.')
        return settings

    @classmethod
    def salvage(cls, directory: Path) -> Self:
        """Of a broken file, the settings that are valid by themselves: enough to log and report the failure."""
        valid: dict[str, object] = {}
        with suppress(UsageError):
            for block in re.split(r"\n(?=\w)", read_text(directory / "warehouse.yml", "")):
                with suppress(UsageError):
                    setting = parse_yaml(block, "").node
                    cls.parse(setting)
                    valid |= setting
        return cls.parse(valid)

    def session(self, spill: Path | None = None) -> Session:
        return Session(memory_limit=self.memory_limit, threads=self.threads, timezone=self.timezone, spill=spill)
