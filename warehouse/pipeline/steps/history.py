"""The step that keeps the history of a mart's table or model: a slowly changing dimension of type 2."""

from collections.abc import Mapping
from dataclasses import dataclass

from warehouse.engine.names import match_name
from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.errors import OptionError, suggest
from warehouse.pipeline.cache import fingerprint
from warehouse.pipeline.loads.ranks import local_times
from warehouse.pipeline.steps.base import BuildContext, Built, Change, PlanContext, Step
from warehouse.project.project import Project
from warehouse.project.validate import VERSION_COLUMNS
from warehouse.star.facts import require_unique
from warehouse.state.records import HISTORY, Empty, HistoryDefinition, Record
from warehouse.state.store import State

VERSION_TYPES = dict(zip(VERSION_COLUMNS, ["TIMESTAMP", "TIMESTAMP", "BOOLEAN"], strict=True))

Context = BuildContext[HistoryDefinition, Empty]


@dataclass(frozen=True, eq=False)
class HistoryStep(Step[HistoryDefinition, Empty]):
    kind = HISTORY

    row_key: list[str]

    def definition(self, project: Project) -> HistoryDefinition:
        mart, table = project.marts[self.name.parts[0]], self.inputs[0].last
        if model := mart.models.get(table):
            return HistoryDefinition(self.row_key, fingerprint([model.settings.method, model.input.text]))
        return HistoryDefinition(self.row_key, fingerprint(mart.tables[table].sql.text))

    def resemblance(self, record: Record[HistoryDefinition, Empty], project: Project, state: State) -> int:
        has_same_name = record.name.last == self.name.last and record.definition.key == self.row_key
        return 2 * (record.definition == self.definition(project)) + has_same_name

    def is_scrubbed(self, context: PlanContext) -> bool:
        return True

    def build(self, context: Context) -> Built[Empty]:
        db, table, at = context.db, self.inputs[0], context.arrival.at
        columns = db.columns(table)
        for taken in filter(None, (match_name(name, columns) for name in VERSION_COLUMNS)):
            raise OptionError("history", f'this needs the name "{taken}" for a column of its own. Rename yours.')
        for missing in (name for name in self.row_key if not match_name(name, columns)):
            raise OptionError("history", f'{table} has no column "{missing}". {suggest(missing, columns)}')
        advice = f"Correct {table}, or its key in {self.origin / 'history'}."
        require_unique(db, table, self.row_key, advice, may_be_null=self.row_key if context.erasing.erasures else ())

        is_reshaped = self._hold_columns(context, table)
        for is_erased in context.erasing.conditions(
            db, self.name, context.previous.name if context.previous else table
        ):
            is_reshaped |= bool(db.run(compose("delete from {} where {}", self.name, is_erased)))
        types = {name: kind for name, kind in db.columns(self.name).items() if name not in VERSION_COLUMNS}
        values_now = [
            compose("cast({} as {}) as {}", Name(name) if match_name(name, columns) else None, Sql(kind), Name(name))
            for name, kind in types.items()
        ]
        present = db.view("present", compose("select {} from {}", values_now, table))
        values = {"history": self.name, "present": present, "types": types, "now": local_times(db, [at])[at]}
        changed = db.run(render("pipeline/close_versions", **values)) + db.run(
            render("pipeline/open_versions", **values)
        )
        return Built(
            Empty(), Change() if changed or is_reshaped else None, dated_by_run=bool(changed and context.previous)
        )

    def _hold_columns(self, context: Context, table: Name) -> bool:
        """Gives the history the table's columns, and drops none. Returns whether its own have changed."""
        db, previous = context.db, context.previous
        context.outputs.claim(self.name)
        earlier, old, new = None, {}, db.columns(table)
        if previous and not context.starts_over:
            earlier = self.name if previous.key == self.key else context.published.table(db, previous.name)
            old = db.columns(earlier)
        types = {name: kind for name, kind in old.items() if name not in VERSION_TYPES}
        for name, kind in new.items():
            known = match_name(name, old)
            types[known or name] = (
                _common_type(db, name, {earlier: old[known], table: kind}) if earlier and known else kind
            )
        types |= VERSION_TYPES
        if earlier == self.name and types == old:
            return False
        casts = [
            compose("cast({} as {}) as {}", Name(name) if name in old else None, Sql(kind), Name(name))
            for name, kind in types.items()
        ]
        context.outputs.store(self.name, compose("select {} from {}", casts, earlier or Sql("range(0)")))
        return True


def _common_type(db: Session, column: str, types: Mapping[Name, str]) -> str:
    """One that holds the column's values in each of some tables exactly. That of the last is preferred."""

    def holds_all(kind: str) -> bool:
        query = "select 1 from {0} where try_cast(try_cast({1} as {2}) as {3}) is distinct from {1} limit 1"
        others = ((table, own) for table, own in types.items() if own != kind)
        return not any(db.rows(compose(query, table, Name(column), Sql(kind), Sql(own))) for table, own in others)

    return next(filter(holds_all, [*reversed(list(types.values())), "DECIMAL(38,9)", "DOUBLE"]), "VARCHAR")
