-- One row per group, in order: lists with each column's count of finite values, range, mean and standard deviation.
{% from "mining/scaling/expressions.sql" import finite, same_group %}
{% set indexes = range(1, columns | length + 1) %}
{% set fixed_point_scale = 2.0 ** 61 %}
with finite_values as not materialized (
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
        {% for i in indexes %}
        count(x{{ i }}) as count{{ i }}, min(x{{ i }}) as low{{ i }}, max(x{{ i }}) as high{{ i }},
        {% if moments %}
        pow(2, -ceil(log2(greatest(high{{ i }} - low{{ i }}, abs(low{{ i }}) * 1e-17, 1e-280)))) as factor{{ i }},
        {% endif %}
        {% endfor %}
    from finite_values
    group by all
)
{%- if moments %},

-- Each value as a fraction of its column's range. The range is rounded up to a power of two, so that no digit is lost.
fractions as (
    select
        {% for key in keys %}
        finite_values.{{ key }},
        {% endfor %}
        {% for i in indexes %}
        x{{ i }} * factor{{ i }} - low{{ i }} * factor{{ i }} as fraction{{ i }},
        {% endfor %}
    from finite_values
    join ranges on {{ same_group(keys, "finite_values", "ranges") }}
),

-- Fixed-point sums, unlike sums of doubles, do not depend on the order of the rows.
sums as (
    select
        {% for key in keys %}
        {{ key }},
        {% endfor %}
        {% for i in indexes %}
        sum((fraction{{ i }} * {{ fixed_point_scale }})::bigint) / {{ fixed_point_scale }} as sum{{ i }},
        sum((fraction{{ i }} * fraction{{ i }} * {{ fixed_point_scale }})::bigint) / {{ fixed_point_scale }} as sum_of_squares{{ i }},
        {% endfor %}
    from fractions
    group by all
)
{%- endif +%}

select
    {% for key in keys %}
    ranges.{{ key }},
    {% endfor %}
    [{% for i in indexes %}count{{ i }}::double{% if not loop.last %}, {% endif %}{% endfor %}] as count,
    [{% for i in indexes %}low{{ i }}{% if not loop.last %}, {% endif %}{% endfor %}] as low,
    [{% for i in indexes %}high{{ i }}{% if not loop.last %}, {% endif %}{% endfor %}] as high,
    {% if moments %}
    [{% for i in indexes %}low{{ i }} + sum{{ i }} / count{{ i }} / factor{{ i }}{% if not loop.last %}, {% endif %}{% endfor %}] as mean,
    [
        {% for i in indexes %}
        sqrt(abs(sum_of_squares{{ i }} - sum{{ i }} * sum{{ i }} / count{{ i }}) / count{{ i }}) / factor{{ i }},
        {% endfor %}
    ] as deviation
    {% else %}
    list_resize([]::double[], {{ columns | length }}) as mean,
    list_resize([]::double[], {{ columns | length }}) as deviation
    {% endif %}
from ranges
{% if moments %}
join sums on {{ same_group(keys, "sums", "ranges") }}
{% endif %}
{% if keys %}
order by {{ keys | map(attribute="last") | names("ranges") }}
{% endif %}
