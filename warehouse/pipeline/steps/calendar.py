"""The step that comes after all facts: it fits core.dim_date to them, and checks every reference in the star."""

from warehouse.engine.session import Session
from warehouse.pipeline.measure_checks import check_measures
from warehouse.pipeline.steps.base import BuildContext, Built, Change, Step
from warehouse.project.project import Project
from warehouse.project.star import Fact
from warehouse.star import calendar, dimensions, facts
from warehouse.state.aged import aged_of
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
        years = calendar.years_spanned(db, project)
        if aged := aged_of(db, project.sources):
            years = [min([*years, aged.first.year]), max([*years, aged.horizon.year])]
        state = CalendarState(years)
        has_changed = context.is_redefined or not previous or previous.state != state
        context.outputs.claim(self.name)
        if has_changed:
            write_calendar(db, project, state.years)
        for table, referrer in project.referrers.items():
            change = context.change_of(table)
            if change or not only_grew:
                files = change.added if change and only_grew and isinstance(referrer, Fact) else None
                facts.check_references(db, project, table, files)
        before, now = (
            [each.definition for each in FACT.among(of)] for of in (context.published.state.records, context.records)
        )
        if before != now and any(each.sql or each.formula for fact in now for each in fact.measures.values()):
            check_measures(db, context.records, project.facts)
        return Built(state, Change() if has_changed else None)
