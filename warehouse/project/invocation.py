"""What a command is given from outside the project's files: a target, variables, and the environment."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

TARGET_VARIABLE = "WAREHOUSE_TARGET"


class Typed(str):
    """A value as it was typed on the command line, which may spell a number, a date or a list."""


@dataclass(frozen=True)
class Invocation:
    target: str | None = None
    vars: Mapping[str, object] = field(default_factory=dict)
    environment_read: set[str] = field(default_factory=set)  # the names asked for, which the cache has to watch

    @classmethod
    def of(cls, target: str | None = None, vars: Mapping[str, object] | None = None) -> "Invocation":
        return cls(target or os.environ.get(TARGET_VARIABLE) or None, dict(vars or {}))

    def getenv(self, name: str) -> str | None:
        self.environment_read.add(name)
        return os.environ.get(name)
