-- One row per line, with what its header says. A line whose header has not come yet is kept.
select
    {% for column in own %}
    line.{{ column }}{% if columns or not loop.last %},{% endif +%}
    {% endfor %}
    {% for old, new in columns %}
    head.{{ old }}{% if old != new %} as {{ new }}{% endif %}{% if not loop.last %},{% endif +%}
    {% endfor %}
from staging.{{ lines }} as line
left join staging.{{ header }} as head on head.{{ key }} = line.{{ reference }}
