-- One row per input row and cluster that holds it, or just one if none does.
{% from "mining/clusters/common/expressions.sql" import is_usable %}
select
    source.* exclude ({{ row }}),
    case when {{ is_usable(columns | names("source")) }} then coalesce(members.cluster, -1) end as {{ added.cluster }},
    subspaces.subspace as {{ added.subspace }},
    subspaces.description as {{ added.description }}
from (select *, row_number() over () - 1 as {{ row }} from {{ table }}) as source
left join {{ members }} as members on source.{{ row }} = members.row
left join {{ subspaces }} as subspaces on members.cluster = subspaces.cluster
order by source.{{ row }}, members.cluster
