-- One row per sampled row, in the table's order: the highest in each of some columns, and as many at random.
{% set columns %}{% for place in range(width) %}column_{{ place }}{% if not loop.last %}, {% endif %}{% endfor %}{% endset %}
with numbered as not materialized (
    select row_number() over () as place, * from {{ table }} as input ({{ columns }})
),

chosen as (
    {% for column in best %}
    (select place from numbered order by column_{{ column }} desc, place limit {{ each }})
    union
    {% endfor %}
    (select place from numbered order by hash(place) limit {{ each }})
)

select {{ columns }}
from numbered
semi join chosen using (place)
order by place
