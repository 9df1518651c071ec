-- One row per input row: its place along each axis. The first is past the grid if it cannot be clustered.
{% from "mining/clusters/expressions.sql" import is_usable, place %}
select
    {% for axis in axes %}
    case
        when {{ is_usable((columns if loop.first else [axis[0]]) | names("source")) }} then {{ place(axis, size) }}
        else {{ size }}
    end::utinyint as place_{{ loop.index }},
    {% endfor %}
from {{ table }} as source
