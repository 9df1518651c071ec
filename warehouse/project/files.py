"""Finds and reads a project's files, with variables filled in."""

import re
from collections.abc import Iterator
from pathlib import Path

from warehouse.errors import OptionError, UsageError, suggest
from warehouse.project.declaration import Origin
from warehouse.project.documents import read_text, read_yaml, rewrite
from warehouse.project.invocation import Invocation
from warehouse.project.marts import Query
from warehouse.project.settings import Settings
from warehouse.project.templates import Templates
from warehouse.project.variables import expand

# Where the YAML files hold paths, which may have `${NAME}`, and where they hold SQL, which may have Jinja.
PATHS = ["sources/*/path", "sources/*/database", "file"]
SQL = [
    *("sources/*/columns/*/sql", "facts/*/measures/*/sql", "facts/*/measures/*/formula"),
    *("checks/*/from", "checks/*/where", "checks/*/sql", "reconcile/*/from", "reconcile/*/core"),
    *("models/*/from", "models/*/where", "models/*/validate", "models/*/score"),
]


class ProjectFiles:
    def __init__(self, directory: Path, invocation: Invocation) -> None:
        self.directory, self.invocation = directory, invocation
        self.settings = Settings.read(directory, invocation)
        self._templates = Templates(self.settings.vars, self.settings.target, has_targets=bool(self.settings.targets))

    def label(self, path: Path) -> str:
        return path.relative_to(self.directory).as_posix()

    def folders(self, parent: str | Path) -> list[Path]:
        return [path for path in self._entries(parent) if path.is_dir()]

    def within(self, folder: str | Path, *suffixes: str) -> list[Path]:
        return [path for path in self._entries(folder) if path.suffix.lower() in suffixes and not path.is_dir()]

    def yaml(self, path: Path) -> Origin:
        top, variables = read_yaml(path, self.label(path)), self.settings.vars
        for place in PATHS:
            rewrite(top, place.split("/"), lambda text, origin: expand(text, origin, self.invocation, variables))
        rewrite(top, ["file"], lambda text, _: text and self.settings.own_file(text))
        for place in SQL:
            rewrite(top, place.split("/"), lambda text, origin: self._templates.render(text, origin).text)
        return top

    def queries(self, folder: str | Path) -> dict[str, Query]:
        """The SQL files of a folder, by their names."""
        labels = {path: self.label(path) for path in self.within(folder, ".sql")}
        return {
            path.stem: self._templates.render(read_text(path, label), Origin(label)) for path, label in labels.items()
        }

    def macro_files(self, folder: str | Path = "macros") -> Iterator[Query]:
        """Those in its folders too."""
        for path in self.within(folder, ".sql"):
            text, origin = read_text(path, self.label(path)), Origin(self.label(path))
            file = self._templates.render(text, origin)
            if not file.sql.text and re.search(r"\{%-?\s*macro\s", text):
                raise origin.error("a Jinja macro serves only its own file. Write `create macro NAME(…) as …;`.")
            yield file
        for inner in self.folders(folder):
            yield from self.macro_files(inner)

    def require_variables_used(self) -> None:
        """A mistyped variable would leave the one that was meant as it is."""
        known = {*self.settings.declared_vars, *self._templates.asked, *self.invocation.environment_read}
        for name in self.invocation.vars.keys() - known:
            raise OptionError("var", f'the project has no variable "{name}". {suggest(name, sorted(known))}')

    def _entries(self, folder: str | Path) -> list[Path]:
        """A folder that cannot be read is an error. Taken for empty, it would drop all that it declares."""
        folder = self.directory / folder
        try:
            return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            raise UsageError(f"Cannot read the folder {folder}: {error.strerror}.") from None
