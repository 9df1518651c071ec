-- One row per node of each graph, numbered from 0 graph by graph, with its label and any conflicting second label.
with ends as (
    {% for node, label in labelled %}
    select {{ group_key }} as group_key, {{ node | name }} as node, {{ label | name if label else none }} as label
    from {{ rows }}
    {% if not loop.last %}
    union all
    {% endif %}
    {% endfor %}
),

nodes as (
    select group_key, node, min(label) as label, nullif(max(label), min(label)) as second_label
    from ends
    where node is not null and group_key is not null
    group by group_key, node
)

select
    row_number() over (order by group_key, node) - 1 as id,
    dense_rank() over (order by group_key) - 1 as graph,
    dense_rank() over (order by label) as label_id,
    *
from nodes
