-- One row per pair of linked nodes, by name.
select sources.node as source, targets.node as target, edges.weight
from {{ graph.edges }} as edges
join {{ graph.nodes }} as sources on sources.id = edges.source
join {{ graph.nodes }} as targets on targets.id = edges.target
