-- One row per node of each graph, numbered from 0 graph by graph, with its label and perhaps a second one.
with ends as (
    {% for node, label in labelled %}
    select {{ part }} as part, {{ node | name }} as node, {{ label | name if label else none }} as label
    from {{ rows }}
    {% if not loop.last %}
    union all
    {% endif %}
    {% endfor %}
),

nodes as (
    select part, node, min(label) as label, nullif(max(label), min(label)) as second_label
    from ends
    where node is not null and part is not null
    group by part, node
)

select
    row_number() over (order by part, node) - 1 as id,
    dense_rank() over (order by part) - 1 as graph,
    dense_rank() over (order by label) as label_id,
    *
from nodes
