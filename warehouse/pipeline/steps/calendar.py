"""The step that comes after all facts: it fits core.dim_date to them, and checks every reference in the star."""

from warehouse.engine.render import Name, compose
from warehouse.engine.session import Session, translate_sql_errors
from warehouse.errors import OptionError, UsageError
from warehouse.pipeline.steps.base import BuildContext, Built, Change, Step
from warehouse.project.project import Project
from warehouse.project.star import Fact
from warehouse.star import calendar, dimensions, facts
from warehouse.state.records import CALENDAR, FACT, CalendarDefinition, CalendarState


def calendar_definition(project: Project) -> CalendarDefinition:
    declared = project.settings.calendar
    if not declared.holidays:
        return CalendarDefinition(declared.dumped)
    from importlib.metadata import version

    return CalendarDefinition(declared.dumped, version("holidays"))


def write_calendar(db: Session, project: Project, years: list[int]) -> None:
    with project.settings.origin.locate_errors():
        calendar.write_calendar(db, years, project.settings.calendar)


class CalendarStep(Step[CalendarDefinition, CalendarState]):
    kind = CALENDAR
    holds_data = True

    def definition(self, project: Project) -> CalendarDefinition:
        return calendar_definition(project)

    def build(self, context: BuildContext[CalendarDefinition, CalendarState]) -> Built[CalendarState]:
        db, project, previous = context.db, context.project, context.previous
        # Where rows were only added, no member has become needless, and the earlier references still hold.
        only_grew = not context.is_redefined and all(change.only_grew for change in context.changes.values())
        if previous and not (only_grew and len(previous.inputs) == len(self.inputs)):
            depth = {name: len(project.reached_from(each)) for name, each in project.dimensions.items()}
            for name in sorted(depth, key=depth.__getitem__, reverse=True):  # those that refer to others first
                dimensions.prune_inferred_members(db, project, name)
        state = CalendarState(calendar.years_spanned(db, project))
        has_changed = context.is_redefined or not previous or previous.state != state
        context.outputs.claim(self.name)
        if has_changed:
            write_calendar(db, project, state.years)
        for table, referrer in project.referrers.items():
            change = context.change_of(table)
            if change or not only_grew:
                files = change.added if change and only_grew and isinstance(referrer, Fact) else None
                facts.check_references(db, project, table, files)
        self._check_formulas(context)
        return Built(state, Change() if has_changed else None)

    def _check_formulas(self, context: BuildContext[CalendarDefinition, CalendarState]) -> None:
        """They are computed when a cube asks, but a mistake in one should stop the run that brings it."""
        declared = context.project.facts
        formulas = [
            (fact, name) for fact, each in declared.items() for name in each.measures if each.measures[name].formula
        ]
        before, now = (
            [each.definition for each in FACT.among(of)] for of in (context.published.state.records, context.records)
        )
        if not formulas or before == now:
            return
        from warehouse.serve.cube.catalog import stars_among
        from warehouse.serve.cube.measures import MeasureResolver

        stars = {star.name: star for star in stars_among(context.db, context.records)}
        for fact, name in formulas:
            try:
                measure = MeasureResolver([], [*stars.values()], "formula").declared(stars[fact], name)
                nulls = [compose("null as {}", Name(term.label)) for term in dict.fromkeys(measure.terms)]
                with translate_sql_errors():
                    context.db.rows(compose("select {} from (select {})", measure.value, nulls))
            except UsageError as error:
                problem = error.problem if isinstance(error, OptionError) else str(error)
                raise (declared[fact].origin / "measures" / name).error(f"measures.{name}.formula: {problem}") from None
