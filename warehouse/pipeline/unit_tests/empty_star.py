"""Builds a project's sources, star, aggregates and macros with no rows, so that fixtures get the real types."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import fields
from itertools import count
from pathlib import Path

from warehouse.engine.progress import Progress
from warehouse.engine.render import compose
from warehouse.engine.session import CATALOG, Session
from warehouse.pipeline.cache import Cache
from warehouse.pipeline.execute import Execution
from warehouse.pipeline.functions import Functions
from warehouse.pipeline.loads.identity import Arrival
from warehouse.pipeline.loads.plan import LoadPlan
from warehouse.pipeline.plan import UnitError, make_plan
from warehouse.pipeline.request import Request
from warehouse.pipeline.steps.base import AnyStep, Assessment, PlanContext, Published
from warehouse.pipeline.steps.source import SourceStep
from warehouse.project.project import Project
from warehouse.state import store
from warehouse.state.loads import SourceRecord


class EmptySourceStep(SourceStep):
    def assess(self, context: PlanContext, previous: SourceRecord | None) -> Assessment:
        return Assessment(loads=LoadPlan((), ()))


def build_empty(db: Session, project: Project, steps: Sequence[AnyStep], cache: Cache) -> None:
    state = store.State()
    db.run(compose("attach ':memory:' as {0}; use {0}", CATALOG))
    store.prepare(db, state)
    context = PlanContext(
        db=db,
        project=project,
        request=Request(),
        state=state,
        cache=cache,
        functions=Functions(db, {}, cache, has_file=False, declared=project.macros),
        arrival=Arrival(1, dt.datetime.now(dt.UTC).replace(tzinfo=None), count(1)),
        build_dir=None,
        droppable=(),
        growing=(),
    )
    plan = make_plan(context, [_without_files(step) for step in steps])
    try:
        Execution(db, plan, context, Published(Path(), state), Progress()).build()
    except UnitError as failure:
        raise failure.error from None


def _without_files(step: AnyStep) -> AnyStep:
    if isinstance(step, SourceStep):
        return EmptySourceStep(**{each.name: getattr(step, each.name) for each in fields(SourceStep)})
    return step
