-- One row per key and column, both by index, where two sampled rows share the key but differ in the column.
with sampled as materialized (
    select
        row_number() over () as id,
        [{% for key in keys | names %}hash({{ key }}), {% endfor %}] as keys,
        [{% for column in columns | names %}hash({{ column }}), {% endfor %}] as cells
    from (from {{ rows }} limit {{ sampled_rows }})
),

row_pairs as (
    select key, min(id) as first_id, max(id) as last_id
    from (select id, generate_subscripts(keys, 1) - 1 as key, unnest(keys) as value from sampled)
    group by key, value
    having first_id < last_id
    qualify row_number() over (partition by key order by first_id) <= {{ pairs_per_key }}
),

compared as (
    select key, generate_subscripts(a.cells, 1) - 1 as column_index, unnest(a.cells) <> unnest(b.cells) as differs
    from row_pairs
    join sampled as a on a.id = row_pairs.first_id
    join sampled as b on b.id = row_pairs.last_id
)

select distinct key, column_index
from compared
where differs
