-- One row per node, with its community.
select nodes.node, members.community
from {{ graph.nodes }} as nodes
join {{ members }} as members using (id)
order by members.community, id
