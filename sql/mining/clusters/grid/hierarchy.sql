-- One row per occupied cell of each level. Level 0 is one cell; a cell's statistics combine those of its finest cells.
{% set measure_indexes = range(2, measures | length + 2) %}
with finest_by_level as (
    select
        level,
        [
            {% for _ in axes %}
            (key_1 // {{ size ** loop.revindex0 }} % {{ size }}) >> ({{ depth }} - level),
            {% endfor %}
        ] as coordinates,
        finest.*
    from {{ finest }} as finest, range({{ depth + 1 }}) as levels(level)
),

-- Sums are ordered, so that their last digits are the same at every run.
means as (
    select
        level,
        coordinates,
        {% for i in measure_indexes %}
        sum(count[{{ i }}] * mean[{{ i }}] order by key_1) / sum(count[{{ i }}]) as mean{{ i }},
        {% endfor %}
    from finest_by_level
    group by level, coordinates
)

select
    level::integer as level,
    {%+ for _ in axes %}(coordinates[{{ loop.index }}] << (level * {{ loop.revindex0 }})){% if not loop.last %} + {% endif %}{% endfor %} as cell,
    case when level > 0 then
        {%+ for _ in axes %}((coordinates[{{ loop.index }}] >> 1) << ((level - 1) * {{ loop.revindex0 }})){% if not loop.last %} + {% endif %}{% endfor +%}
    end as parent,
    {% for column, low, span in axes %}
    {{ low }} + {{ span }} * coordinates[{{ loop.index }}] / (1 << level) as {{ (column ~ "_from") | name }},
    {{ low }} + {{ span }} * (coordinates[{{ loop.index }}] + 1) / (1 << level) as {{ (column ~ "_to") | name }},
    {% endfor %}
    sum(finest.count[1])::bigint as count,
    {% for i in measure_indexes %}
    {% set measure = measures[loop.index0] %}
    sum(finest.count[{{ i }}])::bigint as {{ (measure ~ "_count") | name }},
    any_value(mean{{ i }}) as {{ (measure ~ "_mean") | name }},
    sqrt(
        sum(finest.count[{{ i }}] * (deviation[{{ i }}] ** 2 + (mean[{{ i }}] - mean{{ i }}) ** 2) order by key_1)
        / sum(finest.count[{{ i }}])
    ) as {{ (measure ~ "_deviation") | name }},
    min(low[{{ i }}]) as {{ (measure ~ "_min") | name }},
    max(high[{{ i }}]) as {{ (measure ~ "_max") | name }},
    {% endfor %}
from finest_by_level as finest
join means using (level, coordinates)
group by level, coordinates
order by level, cell
