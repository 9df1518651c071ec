-- One row per event: the first and last event that may come next, and the last in a window that starts here.
{% macro ordering(gap) -%}
partition by sequence order by {% if gap.scale == "steps" %}event{% else %}order_value{% endif %}
{%- endmacro %}
{% macro last_within(gap) -%}
{% if gap %}
max(event) over ({{ ordering(gap) }} range between current row and {{ gap.amount }} following)
{%- else %}
max(event) over (partition by sequence)
{%- endif %}
{%- endmacro %}
with events as (
    select distinct event, sequence, order_value from {{ lines }}
)

select
    event,
    sequence,
    {% if gaps.min_gap %}
    greatest(event + 1, coalesce(
        min(event) over ({{ ordering(gaps.min_gap) }} range between {{ gaps.min_gap.amount }} following and unbounded following),
        {{ last_within(none) }} + 1
    )) as first_next,
    {% else %}
    event + 1 as first_next,
    {% endif %}
    {{ last_within(gaps.max_gap) }} as last_next,
    {{ last_within(gaps.window) }} as window_end
from events
