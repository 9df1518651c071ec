-- One row: how many values of the key repeat, in how many further rows, and for each column how far the key fixes it.
with grouped as (
    select
        {{ key | name }} is not null as known,
        count(*) as size,
        {% for column in columns | names %}
        {'low': min({{ column }}), 'high': max({{ column }}), 'filled': count({{ column }})} as {{ ("seen_" ~ loop.index) | name }},
        {% endfor %}
    from {{ rows }} as _input
    group by {{ key | name("_input") }}
)

select
    count(*) filter (known and size > 1),
    coalesce(sum(size - 1) filter (known), 0),
    {% for column in columns %}
    {% set seen = ("seen_" ~ loop.index) | name %}
    row(
        count(*) filter (known and {{ seen }}.low <> {{ seen }}.high),
        bool_and({{ seen }}.filled = 0 or (known and {{ seen }}.filled = size and {{ seen }}.low = {{ seen }}.high)),
        coalesce(min({{ seen }}.low) filter (size > 1) <> max({{ seen }}.low) filter (size > 1), false)
    ),
    {% endfor %}
from grouped
