-- One row per input row, with its coordinate along each axis. If it cannot be clustered, the first is outside the grid.
{% from "mining/clusters/common/expressions.sql" import is_usable %}
{% from "mining/clusters/grid/expressions.sql" import coordinate %}
select
    {% for axis in axes %}
    case
        when {{ is_usable((columns if loop.first else [axis[0]]) | names("source")) }} then {{ coordinate(axis, size) }}
        else {{ size }}
    end::utinyint as coordinate_{{ loop.index }},
    {% endfor %}
from {{ table }} as source
