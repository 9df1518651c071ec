-- One row per sampled row, in the table's order: the highest in each of some columns, and as many at random.
{% set columns %}{% for ordinal in range(width) %}column_{{ ordinal }}{% if not loop.last %}, {% endif %}{% endfor %}{% endset %}
with numbered as not materialized (
    select row_number() over () as ordinal, * from {{ table }} as input ({{ columns }})
),

chosen as (
    {% for column in best %}
    (select ordinal from numbered order by column_{{ column }} desc, ordinal limit {{ each }})
    union
    {% endfor %}
    (select ordinal from numbered order by hash(ordinal) limit {{ each }})
)

select {{ columns }}
from numbered
semi join chosen using (ordinal)
order by ordinal
