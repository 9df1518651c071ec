"""Spares parsing the SQL that an earlier run has parsed, so that one edited query costs one parse."""

import hashlib
from typing import Any

import warehouse
from warehouse.engine.render import Name, Sql
from warehouse.project.marts import Query
from warehouse.project.project import Project
from warehouse.project.reads import Reach, Tables


class RememberingTables(Tables):
    """`earlier` is the `found` of the last run. It holds while the project declares the same tables."""

    def __init__(self, project: Project, earlier: dict[str, Any]) -> None:
        super().__init__(project)
        self._declared = digest([warehouse.__version__, vars(self)])
        self._earlier = earlier
        self.found: dict[str, Any] = {}

    def read_by(self, query: Query, reach: Reach) -> list[Name]:
        key = digest([self._declared, reach.home, sorted(reach.schemas), query.text])
        if key in self._earlier:
            sql, inputs = self._earlier[key]
            vars(query)["sql"] = Sql(sql)  # where the cached property looks first
        else:
            inputs = [name.parts for name in super().read_by(query, reach)]
        self.found[key] = query.sql.text, inputs
        return [Name(*parts) for parts in inputs]


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]
