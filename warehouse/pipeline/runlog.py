"""The log beside the warehouse: a line of JSON for every run, failed ones too."""

import json
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any

from warehouse.pipeline.summary import Summary


def append(database: Path, summary: Summary) -> None:
    # The leading line break sets this entry apart from one that a crash cut short.
    with _path(database).open("a", encoding="utf-8") as log:
        log.write("\n" + json.dumps(summary.as_dict()))


def latest(database: Path, count: int) -> list[dict[str, Any]]:
    """The last runs, oldest first."""
    runs = []
    with suppress(FileNotFoundError), _path(database).open(encoding="utf-8", errors="replace") as log:
        for line in deque(log, maxlen=count):
            with suppress(ValueError):
                runs.append(json.loads(line))
    return runs


def _path(database: Path) -> Path:
    return database.with_name(f"{database.name}.log")
