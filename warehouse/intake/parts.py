"""Opens the tables that files hold: one for a plain file, and the chosen parts of a workbook or a zip archive."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count

from warehouse.engine.names import simplified
from warehouse.errors import DataError, counted
from warehouse.intake.batch import EmptyFileError, InputFile
from warehouse.intake.containers import Container, is_container, open_container
from warehouse.intake.opener import Opener
from warehouse.intake.tables import Table
from warehouse.intake.text import open_bytes


def open_tables(opener: Opener, files: Sequence[InputFile]) -> list[Table]:
    """The tables of these files. Each has an id of its own: its file's, unless an earlier table has that."""
    spare_ids = count(max(file.id for file in files) + 1)
    tables = []
    for file in files:
        first, *others = _chosen_tables(opener, file)
        for table in others:
            table.part_of, table.file = file.id, replace(table.file, id=next(spare_ids))
        tables += [first, *others]
    return tables


def every_table(opener: Opener, file: InputFile) -> Iterator[tuple[dict[str, str], Table]]:
    """Each table that the settings allow, and the further settings that choose it. Empty parts are passed over."""
    if not _is_container(file):
        yield {}, opener.open(file)
        return
    with open_container(file, opener.format.decimal or ".") as container:
        patterns = getattr(opener.format, container.setting)
        for name in container.matching(patterns) if patterns else container.likely_names:
            with suppress(EmptyFileError):
                for settings, table in every_table(opener, _extracted(opener, file, container, name)):
                    yield settings if patterns else {container.setting: name, **settings}, table


def _chosen_tables(opener: Opener, file: InputFile) -> list[Table]:
    if not _is_container(file):
        return [opener.open(file)]
    with open_container(file, opener.format.decimal or ".") as container:
        if patterns := getattr(opener.format, container.setting):
            parts = [_extracted(opener, file, container, name) for name in container.matching(patterns)]
        else:
            parts = [_only_part(opener, file, container)]
    parts = [part for part in parts if not part.is_sheet or part.path.stat().st_size] or parts  # no blank sheets
    return [table for part in parts for table in _chosen_tables(opener, part)]


def _only_part(opener: Opener, file: InputFile, container: Container) -> InputFile:
    """The one part that holds a table, or the one that has the expected columns."""
    parts = {name: _extracted(opener, file, container, name) for name in container.likely_names}
    if len(parts) > 1:
        scores = {name: score for name, part in parts.items() if (score := _score(opener, part)) is not None}
        best = max(scores.values(), default=0)
        parts = {name: parts[name] for name, score in scores.items() if score == best or score * 2 > best}
    if not parts:
        raise EmptyFileError(f"{file.label} is empty: it holds no table. Export it again, or remove it.")
    if len(parts) > 1:
        raise DataError(
            f"{file.label} has {counted(len(parts), container.setting)} that could be meant: {', '.join(parts)}.\n"
            f"Set {container.setting} to the one to read, or to a list or a pattern to read several."
        )
    return next(iter(parts.values()))


def _score(opener: Opener, part: InputFile) -> int | None:
    """How many of the expected columns a part has; None if it is empty."""
    expected, notes = set(map(simplified, opener.expected_names)), list(opener.notes)
    try:
        found = [set(map(simplified, table.structure.names)) for _, table in every_table(opener, part)]
    except EmptyFileError:
        return None
    except DataError:  # it may be no table at all
        return 0
    finally:
        opener.notes[:] = notes
    return max((len(expected & names) for names in found), default=None)


def _is_container(file: InputFile) -> bool:
    with open_bytes(file.path, file.label) as stream:
        return is_container(stream.read(4))


def _extracted(opener: Opener, file: InputFile, container: Container, name: str) -> InputFile:
    path, is_sheet = opener.copies.new(), container.setting == "sheet"
    container.extract(name, path)
    label = f"{file.label}, sheet {name}" if is_sheet else f"{file.label}/{name}"
    return replace(file, path=path, label=label, is_sheet=is_sheet)
