"""A query put together as CTEs that read from top to bottom."""

from warehouse.engine.names import free_name
from warehouse.engine.render import Name, Sql, render


class Chain:
    def __init__(self) -> None:
        self._steps: dict[str, Sql] = {}

    def add(self, label: str, query: Sql) -> Name:
        """The prefix keeps a step from hiding a table that a user's condition reads."""
        name = free_name(f"_{label}", self._steps)
        self._steps[name] = query
        return Name(name)

    def ending_in(self, query: Sql) -> Sql:
        return render("serve/cube/chain", steps=self._steps, query=query)
