-- One row per row in the grid: its cell and its measures. Measure 0 is there to be counted.
{% from "mining/clusters/expressions.sql" import cell, is_usable %}
select
    {{ cell(axes, size) }} as cell,
    0 as measure_0,
    {% for measure in measures %}
    source.{{ measure | name }} as measure_{{ loop.index }},
    {% endfor %}
from {{ table }} as source
where {{ is_usable(columns | names("source")) }}
