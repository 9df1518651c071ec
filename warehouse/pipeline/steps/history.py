"""The step that keeps the history of a mart's table or model: a slowly changing dimension of type 2."""

from dataclasses import dataclass

from warehouse.engine.names import match_name
from warehouse.engine.render import Name, Sql, compose, names, render
from warehouse.errors import OptionError, suggest
from warehouse.pipeline.cache import fingerprint
from warehouse.pipeline.loads.ranks import local_times
from warehouse.pipeline.steps.base import BuildContext, Built, Change, Step
from warehouse.project.project import Project
from warehouse.project.validate import VERSION_COLUMNS
from warehouse.star.facts import require_unique
from warehouse.state.records import HISTORY, Empty, HistoryDefinition, Record
from warehouse.state.store import State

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

    def build(self, context: Context) -> Built[Empty]:
        db, table, at = context.db, self.inputs[0], context.arrival.at
        columns = db.columns(table)
        for taken in filter(None, (match_name(name, columns) for name in VERSION_COLUMNS)):
            raise OptionError("history", f'this needs the name "{taken}" for a column of its own. Rename yours.')
        for missing in (name for name in self.row_key if not match_name(name, columns)):
            raise OptionError("history", f'{table} has no column "{missing}". {suggest(missing, columns)}')
        require_unique(db, table, self.row_key, f"Correct {table}, or its key in {self.origin / 'history'}.")

        is_reshaped = self._hold_columns(context, table)
        types = {name: kind for name, kind in db.columns(self.name).items() if name not in VERSION_COLUMNS}
        present = db.view(
            "present", compose("(select {} from {} limit 0) union all by name from {}", names(types), self.name, table)
        )
        values = {"history": self.name, "present": present, "types": types, "now": local_times(db, [at])[at]}
        changed = db.run(render("pipeline/close_versions", **values)) + db.run(
            render("pipeline/open_versions", **values)
        )
        return Built(
            Empty(), Change() if changed or is_reshaped else None, dated_by_run=bool(changed and context.previous)
        )

    def _hold_columns(self, context: Context, table: Name) -> bool:
        """Gives the history the table's columns, and types that hold old and new values. It drops no column."""
        db, previous = context.db, context.previous
        context.outputs.claim(self.name)
        versions = Sql("null::timestamp as valid_from, null::timestamp as valid_to, null::boolean as is_current")
        rows = compose("select *, {} from {} limit 0", versions, table)
        if previous and not (context.request.full_refresh and context.may_drop):
            earlier = self.name if previous.key == self.key else context.published.table(db, previous.name)
            both = compose("from {} union all by name ({})", earlier, rows)
            rows = compose("select * exclude ({0}), {0} from ({1})", names(VERSION_COLUMNS), both)
            if earlier == self.name and db.columns(rows) == db.columns(earlier):
                return False
        context.outputs.store(self.name, rows)
        return True
