-- One row: how many key values repeat, how often, and for each column whether it depends on the key.
with grouped as (
    select
        {{ key | name }} is not null as has_key,
        count(*) as size,
        {% if occasion %}greatest(count(distinct {{ occasion | name }}), 1){% else %}count(*){% endif %} as occasions,
        {% for column in columns | names %}
        {'low': min({{ column }}), 'high': max({{ column }}), 'non_null': count({{ column }})} as {{ ("range_" ~ loop.index) | name }},
        {% endfor %}
    from {{ rows }} as _input
    group by {{ key | name("_input") }}{% for part in scope %}, {{ part }}{% endfor +%}
)

select
    count(*) filter (has_key and size > 1),
    coalesce(sum(occasions - 1) filter (has_key), 0),
    {% for column in columns %}
    {% set value_range = ("range_" ~ loop.index) | name %}
    row(
        count(*) filter (has_key and {{ value_range }}.low <> {{ value_range }}.high),
        bool_and({{ value_range }}.non_null = 0 or (has_key and {{ value_range }}.non_null = size and {{ value_range }}.low = {{ value_range }}.high)),
        coalesce(min({{ value_range }}.low) filter (size > 1) <> max({{ value_range }}.low) filter (size > 1), false)
    ),
    {% endfor %}
from grouped
