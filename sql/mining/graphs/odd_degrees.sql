-- One row per linked node, scored by how far its degree is from the median: both beside the other nodes, and beside chance.
{% import "mining/graphs/scores.sql" as scores %}
with degrees as (
    select id, count(*) as hits
    from (select unnest([source, target]) as id from {{ graph.edges }})
    group by id
),

typical as (
    select *, median(hits) over () as usual, count(*) over () - 1 as trials
    from degrees
),

deviations as (
    select *, abs(ln(hits / usual)) as deviation, (usual + 0.5) / (trials + 1) as chance
    from typical
),

scored as (
    select
        *,
        greatest(1.4826 * median(deviation) over (), 1.2533 * avg(deviation) over (), 1e-9) as spread,
        {{ scores.surprise() }} as surprise
    from deviations
)

select
    nodes.node,
    least(deviation / spread, abs(surprise)) as score,
    'degree' as kind,
    cast(hits as double) as observed,
    cast(usual as double) as expected,
    format(
        'has {:,} neighbour{}, where the typical node has {}',
        hits, if(hits = 1, '', 's'), {{ scores.amount("usual") }}
    ) as reason
from scored
join {{ graph.nodes }} as nodes using (id)
