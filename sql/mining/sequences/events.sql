-- One row per event: the first and last event that may come next, and the last that a match starting here may reach.
{% macro along(gap) -%}
partition by sequence order by {% if gap.scale == "steps" %}event{% else %}clock{% endif %}
{%- endmacro %}
{% macro last_within(gap) -%}
{% if gap %}
max(event) over ({{ along(gap) }} range between current row and {{ gap.amount }} following)
{%- else %}
max(event) over (partition by sequence)
{%- endif %}
{%- endmacro %}
with events as (
    select distinct event, sequence, clock from {{ lines }}
)

select
    event,
    sequence,
    {% if gaps.min_gap %}
    greatest(event + 1, coalesce(
        min(event) over ({{ along(gaps.min_gap) }} range between {{ gaps.min_gap.amount }} following and unbounded following),
        {{ last_within(none) }} + 1
    )) as first_next,
    {% else %}
    event + 1 as first_next,
    {% endif %}
    {{ last_within(gaps.max_gap) }} as last_next,
    {{ last_within(gaps.window) }} as reach
from events
