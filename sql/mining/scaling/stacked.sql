-- One row per input row and column: its group, the column's place, and the value.
select
    {% for key in keys %}
    source.{{ by[loop.index0] | name }} as {{ key }},
    {% endfor %}
    unnest([{{ range(columns | length) }}]) as place,
    unnest([{% for column in columns %}source.{{ column | name }}::double, {% endfor %}]) as value
from {{ table }} as source
