-- One row per point of a matched series or subsequence. The curves of one choice are drawn together.
{% macro curve(series, prefix) -%}
{% if subsequences %}concat_ws(' from ', nullif({{ series }}, ''), {{ (prefix ~ "start_time") | name }}){% else %}{{ series }}{% endif %}
{%- endmacro %}
with matches as (
    select
        row_number() over () as ordinal,
        {% if other %}
        {'series': {{ other }}, 'curve': {{ curve(other, "match_") }}
            {%- if subsequences %}, 'first': match_start_time, 'last': match_end_time{% endif %}} as other,
        {% endif %}
        {'series': {{ own }}, 'curve': {{ curve(own, "") }}
            {%- if subsequences %}, 'first': start_time, 'last': end_time{% endif %}} as own
    from {{ matches }}
    limit {{ max_matches }}
),

curves as (
    {% if other %}
    select own.curve as choice, own as shape, min(ordinal) - 0.5 as ordinal from matches group by own
    union all
    select own.curve, other, ordinal from matches
    {% else %}
    select '' as choice, own as shape, ordinal from matches
    {% endif %}
),

points as (
    select
        curves.ordinal,
        curves.choice,
        curves.shape.curve as curve,
        history.time,
        history.value,
        row_number() over (partition by curves.ordinal order by history.time) as step,
        count(*) over (partition by curves.ordinal) as steps
    from curves
    join {{ history }} as history on history.series = curves.shape.series
    {% if subsequences %}
    where history.time between curves.shape.first and curves.shape.last
    {% endif %}
)

select choice as series, curve, {% if subsequences %}min(step){% else %}min(time){% endif %} as time, avg(value) as value, max(steps) as steps
from points
group by ordinal, choice, curve, (step - 1) * {{ max_points }} // steps
order by ordinal, min(step)
