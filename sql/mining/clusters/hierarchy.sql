-- One row per occupied cell of each level. Level 0 is one cell; a cell's figures come from the finest in it.
{% set measured = range(2, measures | length + 2) %}
with finest as (
    {{ finest }}
),

parts as (
    select
        level,
        [{% for _ in axes %}(key_1 // {{ size ** loop.revindex0 }} % {{ size }}) >> ({{ depth }} - level), {% endfor %}] as places,
        finest.*
    from finest, range({{ depth + 1 }}) as levels(level)
),

-- Sums are ordered, so that their last digits are the same at every run.
means as (
    select
        level,
        places,
        {% for i in measured %}
        sum(count[{{ i }}] * mean[{{ i }}] order by key_1) / sum(count[{{ i }}]) as mean{{ i }},
        {% endfor %}
    from parts
    group by level, places
)

select
    level::integer as level,
    0{% for _ in axes %} + (places[{{ loop.index }}] << (level * {{ loop.revindex0 }})){% endfor %} as cell,
    case when level > 0 then
        0{% for _ in axes %} + ((places[{{ loop.index }}] >> 1) << ((level - 1) * {{ loop.revindex0 }})){% endfor %}

    end as parent,
    {% for column, low, span in axes %}
    {{ low }} + {{ span }} * places[{{ loop.index }}] / (1 << level) as {{ (column ~ "_from") | name }},
    {{ low }} + {{ span }} * (places[{{ loop.index }}] + 1) / (1 << level) as {{ (column ~ "_to") | name }},
    {% endfor %}
    sum(parts.count[1])::bigint as count,
    {% for i in measured %}
    {% set measure = measures[loop.index0] %}
    sum(parts.count[{{ i }}])::bigint as {{ (measure ~ "_count") | name }},
    any_value(mean{{ i }}) as {{ (measure ~ "_mean") | name }},
    sqrt(
        sum(parts.count[{{ i }}] * (deviation[{{ i }}] ** 2 + (mean[{{ i }}] - mean{{ i }}) ** 2) order by key_1)
        / sum(parts.count[{{ i }}])
    ) as {{ (measure ~ "_deviation") | name }},
    min(low[{{ i }}]) as {{ (measure ~ "_min") | name }},
    max(high[{{ i }}]) as {{ (measure ~ "_max") | name }},
    {% endfor %}
from parts
join means using (level, places)
group by level, places
order by level, cell
