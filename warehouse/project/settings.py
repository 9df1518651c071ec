"""warehouse.yml: where the file goes, and how a run behaves."""

import os
import re
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PrivateAttr

from warehouse.engine.session import Session
from warehouse.errors import OptionError, UsageError, suggest
from warehouse.project.calendar import Calendar
from warehouse.project.declaration import Declaration, Origin, TimeZone
from warehouse.project.documents import overlaid, parse_yaml, read_text, read_yaml, rewrite
from warehouse.project.invocation import Invocation
from warehouse.project.variables import expand, overridden

NOT_EXPANDED = {"after_publish", "on_failure", "vars"}  # the shell expands commands, and keeps a value from being code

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


class Target(Declaration):
    """The settings that a target may give other values."""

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
    vars: dict[str, Any] = Field({}, description="Variables for SQL, which reads them as `{{ var('NAME') }}`.")
    calendar: Calendar = Field(default_factory=Calendar, description="The fiscal year, and public holidays.")

    def session(self, spill: Path | None = None) -> Session:
        return Session(memory_limit=self.memory_limit, threads=self.threads, timezone=self.timezone, spill=spill)


class Settings(Target):
    """The settings in warehouse.yml."""

    targets: dict[str, Any] = Field({}, description="For each name that `--target` takes, the settings that differ.")
    _target: str | None = PrivateAttr(default=None)
    _has_own_files: bool = PrivateAttr(default=False)
    _declared_vars: list[str] = PrivateAttr(default=[])

    @property
    def target(self) -> str | None:
        """The target whose settings these are."""
        return self._target

    @property
    def declared_vars(self) -> list[str]:
        """The variables that the file names, as against those that a command was given."""
        return self._declared_vars

    def own_file(self, path: str) -> str:
        """A file that the project publishes, named so that no other target writes it."""
        return _with_target(path, str(self._target)) if self._has_own_files else path

    @classmethod
    def read(cls, directory: Path, invocation: Invocation | None = None) -> Self:
        path = directory / "warehouse.yml"
        top = read_yaml(path, path.name) if path.exists() else Origin(path.name, 1, {})
        settings = cls._resolve(top, directory, invocation or Invocation())
        if os.path.isdir(directory / settings.database):  # noqa: PTH112 (Path fails on a long name)
            problem = f'"{settings.database}" is a folder. Name a file, such as shop.duckdb.'
            raise (settings.origin / "database").error(problem)
        return settings

    @classmethod
    def salvage(cls, directory: Path, invocation: Invocation) -> Self:
        """Of a broken file, the settings that are valid by themselves: enough to log and report the failure."""
        valid = Origin("", 1, {})
        with suppress(UsageError):
            for block in re.split(r"\n(?=\w)", read_text(directory / "warehouse.yml", "")):
                with suppress(UsageError):
                    cls._resolve(parse_yaml(block, ""), directory, replace(invocation, target=None))
                    valid = overlaid(valid, parse_yaml(block, ""))
        with suppress(UsageError):
            return cls._resolve(deepcopy(valid), directory, invocation)
        return cls._resolve(valid, directory, replace(invocation, target=None))

    @classmethod
    def _resolve(cls, top: Origin, directory: Path, invocation: Invocation) -> Self:
        """Only the chosen target's `${NAME}` need be set."""
        if not isinstance(top.node, dict):
            return cls.parse(top.node, top)
        name, targets = invocation.target, _targets(top)
        if name is not None and name not in targets:
            raise OptionError("target", f'warehouse.yml has no target "{name}". {suggest(name, targets)}')
        settings = cls._expanded(top, name, invocation)

        def file_of(other: str | None) -> Path | None:
            with suppress(UsageError):
                return (directory / cls._expanded(top, other, invocation).database).resolve()
            return None

        if name is not None:
            file = file_of(name)
            for other in (other for other in targets if other != name and file_of(other) == file):
                raise targets[name].error(f"the target {other} has the same database. Give each its own.")
            settings._target, settings._has_own_files = name, file != file_of(None)
        return settings

    @classmethod
    def _expanded(cls, top: Origin, target: str | None, invocation: Invocation) -> Self:
        top = deepcopy(top)
        own = _targets(top)[target] if target else Origin(node={})
        merged = overlaid(top, own)
        if all(isinstance(each.node.get("vars"), dict) for each in (top, own)):
            merged.node["vars"] = overlaid(top / "vars", own / "vars").node
        if isinstance(declared := merged.node.get("vars", {}), dict):
            for key in declared.keys() - invocation.vars.keys():
                rewrite(merged, ["vars", key], lambda text, origin: expand(text, origin, invocation, {}))
            merged.node["vars"] = variables = overridden(declared, invocation)
            for key in Target.model_fields.keys() - NOT_EXPANDED:
                rewrite(merged, [key], lambda text, origin: expand(text, origin, invocation, variables))
        settings = cls.parse(merged.node, merged)
        settings._declared_vars = list(declared)
        if target and "database" not in own.node:
            return settings.model_copy(update={"database": _with_target(settings.database, target)})
        return settings


def _targets(top: Origin) -> dict[str, Origin]:
    """Each target's own settings. Their values are checked when it is chosen."""
    declared, targets = top.node.get("targets"), {}
    for name in declared if isinstance(declared, dict) else ():
        origin = top / "targets" / name
        targets[name] = origin = replace(origin, node={}) if origin.node is None else origin
        if not re.fullmatch(r"\w[\w -]*", name):
            raise origin.error("a target's name goes into the names of files, so use letters, digits, - and _.")
        if not (isinstance(origin.node, dict) and origin.node.keys() <= Target.model_fields.keys()):
            Target.parse(origin.node, origin)
    return targets


def _with_target(path: str, target: str) -> str:
    stem, suffix = os.path.splitext(path)  # noqa: PTH122 (Path would tidy the rest)
    return f"{stem}.{target}{suffix}"
