"""The step that builds the closure table of a parent-child dimension."""

from dataclasses import dataclass

from warehouse.engine.names import free_name, free_names
from warehouse.pipeline.steps.base import BuildContext, Built, Step
from warehouse.project.project import Project
from warehouse.project.star import Dimension
from warehouse.star.ancestors import ancestors_query
from warehouse.star.links import link_to
from warehouse.star.wide import attributes_of
from warehouse.state.records import ANCESTORS, AncestorsDefinition, AncestorsState


@dataclass(frozen=True, eq=False)
class AncestorsStep(Step[AncestorsDefinition, AncestorsState]):
    kind = ANCESTORS

    dimension_name: str
    dimension: Dimension

    def definition(self, project: Project) -> AncestorsDefinition:
        return AncestorsDefinition(self.dimension_name, self.dimension.key, self.dimension.parent)

    def build(self, context: BuildContext[AncestorsDefinition, AncestorsState]) -> Built[AncestorsState]:
        db, name = context.db, self.dimension_name
        attributes = attributes_of(db, link_to(context.project, name, name, self.dimension.key))
        attributes += [free_name(added, attributes) for added in ("depth", "distance")]
        given = free_names((f"ancestor_{each}" for each in attributes), self.dimension.key)
        columns = dict(zip(attributes, map(str, given.values()), strict=True))
        query = ancestors_query(db, name, self.dimension, columns)
        return Built(AncestorsState(columns), rows=context.outputs.refill(self.name, query, db.columns(query)))
