-- One row per key and column, both by number, where two of the first rows share the key and differ in the column.
with sampled as materialized (
    select
        row_number() over () as id,
        [{% for key in keys | names %}hash({{ key }}), {% endfor %}] as keys,
        [{% for column in columns | names %}hash({{ column }}), {% endfor %}] as cells
    from (from {{ rows }} limit {{ sampled_rows }})
),

twins as (
    select key, min(id) as one, max(id) as other
    from (select id, generate_subscripts(keys, 1) - 1 as key, unnest(keys) as value from sampled)
    group by key, value
    having one < other
    qualify row_number() over (partition by key order by one) <= {{ twins }}
),

compared as (
    select key, generate_subscripts(a.cells, 1) - 1 as place, unnest(a.cells) <> unnest(b.cells) as differs
    from twins
    join sampled as a on a.id = twins.one
    join sampled as b on b.id = twins.other
)

select distinct key, place
from compared
where differs
