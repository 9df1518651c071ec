"""Builds a query as a chain of CTEs."""

from warehouse.engine.names import free_name
from warehouse.engine.render import Name, Sql, render


class CteChain:
    def __init__(self) -> None:
        self._steps: dict[str, Sql] = {}

    def add(self, label: str, query: Sql) -> Name:
        """Adds a CTE. Its prefix keeps it from shadowing a table that a user's filter reads."""
        name = free_name(f"_{label}", self._steps)
        self._steps[name] = query
        return Name(name)

    def with_final_select(self, query: Sql) -> Sql:
        return render("serve/cube/ctes", steps=self._steps, query=query)
