-- One row per group, in order: lists with each column's count of finite values, range, mean and deviation.
{% from "mining/scaling/arithmetic.sql" import finite %}
{% set places = range(1, columns | length + 1) %}
{% set steps = 2.0 ** 61 %}
with numbers as not materialized (
    select
        {% for key in keys %}
        source.{{ by[loop.index0] | name }} as {{ key }},
        {% endfor %}
        {% for column in columns %}
        {{ finite(column | name("source")) }} as x{{ loop.index }},
        {% endfor %}
    from {{ table }} as source
),

ranges as (
    select
        {% for key in keys %}
        {{ key }},
        {% endfor %}
        {% for i in places %}
        count(x{{ i }}) as count{{ i }}, min(x{{ i }}) as low{{ i }}, max(x{{ i }}) as high{{ i }},
        {% if moments %}
        pow(2, -ceil(log2(greatest(high{{ i }} - low{{ i }}, abs(low{{ i }}) * 1e-17, 1e-280)))) as shrink{{ i }},
        {% endif %}
        {% endfor %}
    from numbers
    group by all
)
{%- if moments %},

-- Each value as a fraction of its range, rounded up to a power of two so that no digit is lost.
fractions as (
    select
        {% for key in keys %}
        numbers.{{ key }},
        {% endfor %}
        {% for i in places %}
        x{{ i }} * shrink{{ i }} - low{{ i }} * shrink{{ i }} as f{{ i }},
        {% endfor %}
    from numbers
    join ranges on true{% for key in keys %} and numbers.{{ key }} is not distinct from ranges.{{ key }}{% endfor %}

),

-- Sums of integers, unlike sums of doubles, do not depend on the order of the rows.
sums as (
    select
        {% for key in keys %}
        {{ key }},
        {% endfor %}
        {% for i in places %}
        sum((f{{ i }} * {{ steps }})::bigint) / {{ steps }} as sum{{ i }},
        sum((f{{ i }} * f{{ i }} * {{ steps }})::bigint) / {{ steps }} as squares{{ i }},
        {% endfor %}
    from fractions
    group by all
)
{% endif %}

select
    {% for key in keys %}
    ranges.{{ key }},
    {% endfor %}
    [{% for i in places %}count{{ i }}::double, {% endfor %}] as count,
    [{% for i in places %}low{{ i }}, {% endfor %}] as low,
    [{% for i in places %}high{{ i }}, {% endfor %}] as high,
    {% if moments %}
    [{% for i in places %}low{{ i }} + sum{{ i }} / count{{ i }} / shrink{{ i }}, {% endfor %}] as mean,
    [
        {% for i in places %}
        sqrt(abs(squares{{ i }} - sum{{ i }} * sum{{ i }} / count{{ i }}) / count{{ i }}) / shrink{{ i }},
        {% endfor %}
    ] as deviation
    {% else %}
    list_resize([]::double[], {{ columns | length }}) as mean,
    list_resize([]::double[], {{ columns | length }}) as deviation
    {% endif %}
from ranges
{% if moments %}
join sums on true{% for key in keys %} and sums.{{ key }} is not distinct from ranges.{{ key }}{% endfor %}

{% endif %}
{% if keys %}
order by {{ keys | map(attribute="last") | names("ranges") }}
{% endif %}
