-- One row per row in the grid: its cell and its measures. Measure 0 is a constant, by which rows are counted.
{% from "mining/clusters/common/expressions.sql" import is_usable %}
{% from "mining/clusters/grid/expressions.sql" import cell %}
select
    {{ cell(axes, size) }} as cell,
    0 as measure_0,
    {% for measure in measures %}
    source.{{ measure | name }} as measure_{{ loop.index }},
    {% endfor %}
from {{ table }} as source
where {{ is_usable(columns | names("source")) }}
