-- One row per given name that matches a node, with that node's id. 7 matches 7.0, but 7.4 does not match 7.
select wanted.name, nodes.id
from unnest([{{ wanted }}]) as wanted (name)
join {{ nodes }} as nodes on cast(nodes.node as text) = wanted.name
union
select wanted.name, nodes.id
from unnest([{{ wanted }}]) as wanted (name)
join {{ nodes }} as nodes on try_cast(cast(nodes.node as text) as double) = try_cast(wanted.name as double)
where regexp_matches(typeof(nodes.node), '^(DOUBLE|FLOAT|DECIMAL)')
