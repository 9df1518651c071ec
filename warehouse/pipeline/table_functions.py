"""Mining methods as table functions in users' SQL. Each call is mined first, and the SQL then reads its result."""

import datetime as dt
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from uuid import uuid4

from warehouse.engine import parse
from warehouse.engine.progress import Progress
from warehouse.engine.render import Name, Sql, compose
from warehouse.engine.session import Session
from warehouse.engine.table_calls import Argument, Call, replace_calls
from warehouse.errors import OptionError, UsageError
from warehouse.mining import registry, udfs
from warehouse.pipeline import adhoc
from warehouse.project.calendar import Calendar
from warehouse.project.declaration import NAMES_TABLE
from warehouse.project.method_calls import input_of
from warehouse.state.records import Records


@dataclass(frozen=True)
class TableFunctions:
    db: Session
    progress: Progress
    say: Callable[[str], None]  # takes the methods' notes
    calendar: Calendar
    records: Records | None = None  # of a run in progress, which reads no file but its sources

    def expand(self, text: str) -> str:
        """The SQL with a scratch table in the place of each call."""
        udfs.register_for(self.db, text)
        return replace_calls(text, registry.FUNCTIONS, self._mine)

    def _mine(self, call: Call) -> Sql:
        names_table = registry.method(call.name).options.settings_marked(NAMES_TABLE)
        settings = {
            option: self._table(call, argument) if option in names_table else self._value(argument)
            for option, argument in call.named.items()
        }
        settings = {option: value for option, value in settings.items() if value is not None}
        side = str(settings.pop("result")) if "result" in settings else None
        source = self._table(call, input_of(call))
        try:
            with self.db.scope() as keep:
                mined = adhoc.mine(
                    self.db, call.name, source, settings, self.progress, self.calendar, records=self.records
                )
                keep.append(self.db.step(call.name, mined.query(side)))
        except OptionError as error:  # which would be taken for a flag of the command, or a key in a YAML file
            raise parse.SqlError(f"in the call of {call.name}, {error}", call.line) from None
        for note in mined.result.notes:
            self.say(note)
        return compose("{}", keep[-1])

    def _value(self, argument: Argument) -> object:
        value = argument.bare_words or self.db.value(compose("select {}", Sql(argument.text)))
        return str(value) if isinstance(value, dt.date) else value

    def _table(self, call: Call, argument: Argument) -> Name | str:
        """A table, a view of a query, or the path of a file."""
        text = argument.text
        if not (argument.table or argument.is_subquery):
            text = str(self._value(argument))
            if self.records is None and adhoc.is_file(text):
                return text
        table = parse.table_name(text)
        if table and not (call.with_clauses and len(table.parts) == 1):  # or else it may be a CTE
            return adhoc.existing(self.db, table)
        query = compose("select * from {}", table) if table else Sql(parse.embeddable(self.expand(text)))
        return self.db.view("input", call.with_ctes(query))


def bind_parameters(db: Session, text: str, parameters: object) -> str:
    """The SQL with variables in the place of its parameters, so that each part of it can run by itself."""
    if not isinstance(parameters, Mapping | Sequence):
        raise UsageError("The parameters must be a list or a dict.")
    given = parameters.items() if isinstance(parameters, Mapping) else enumerate(parameters, 1)
    variables = {}
    for key, value in given:
        variables[str(key).lower()] = name = f"_parameter_{uuid4().hex}"
        db.connection.execute(compose("set variable {} = ?", Name(name)).text, [value])

    def variable(key: str) -> Sql:
        if key not in variables:
            raise UsageError(f"No value is given for parameter {key}.")
        return compose("getvariable({})", variables[key])

    return parse.replace_parameters(text, variable)
