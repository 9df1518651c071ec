"""Caches what each query reads, so that one edited query costs one parse."""

import warehouse
from warehouse.engine.render import Name
from warehouse.pipeline.cache import Cache, fingerprint
from warehouse.project.marts import Query
from warehouse.project.project import Project
from warehouse.project.reads import DeclaredTables, ReadScope


class CachedTables(DeclaredTables):
    """An entry holds while the project declares the same tables."""

    def __init__(self, project: Project, cache: Cache) -> None:
        super().__init__(project)
        self._cache = cache
        self._declared = fingerprint([warehouse.__version__, self.fingerprint_inputs])
        self._earlier = cache.read("parsed")
        self._used: dict[str, list[tuple[str, ...]]] = {}

    def read_by(self, query: Query, scope: ReadScope) -> list[Name]:
        key = fingerprint([self._declared, scope.default_schema, sorted(scope.schemas), query.plain_text])
        if (inputs := self._earlier.get(key)) is None:
            inputs = [name.parts for name in super().read_by(query, scope)]
        self._used[key] = inputs
        return [Name(*parts) for parts in inputs]

    def save(self) -> None:
        self._cache.write("parsed", self._used)
