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
    """The last runs, oldest first. Of one that was logged again, because its after_publish failed, the later line."""
    runs: dict[object, dict[str, Any]] = {}
    with suppress(FileNotFoundError), _path(database).open(encoding="utf-8", errors="replace") as log:
        for place, line in enumerate(deque(log, maxlen=2 * count)):
            with suppress(ValueError, KeyError, TypeError):
                run = json.loads(line)
                runs[(run["started_at"], run["run_id"]) if run["run_id"] else place] = run
    return list(runs.values())[-count:]


def _path(database: Path) -> Path:
    return database.with_name(f"{database.name}.log")
