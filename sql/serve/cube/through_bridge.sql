-- One row per row of the fact and group that it reaches through a bridge, however many members of that group it has.
{% from "star/macros.sql" import same %}
with _members as (
    select
        {% for column, own in bridge.on.items() %}
        {{ own | name }} as {{ (column ~ "()") | name }},
        {% endfor %}
        {% if weight %}
        -- A member's share of its owner's weights. Where those are all missing or 0, the shares are equal.
        coalesce(
            coalesce({{ weight }}, 0) / nullif(sum({{ weight }}) over owner, 0),
            1 / count(*) over owner
        ) as "share()",
        {% endif %}
        {% for column, own in bridge.columns.items() %}
        {{ own | name }} as {{ column | name }}{% if not loop.last %},{% endif %}

        {% endfor %}
    from {{ bridge.table }}
    {% if weight %}
    window owner as (partition by {{ bridge.on.values() | names }})
    {% endif %}
),

_groups as (
    select {{ (owner + kept) | names }}{% if weight %}, sum(coalesce("share()", 1)) as {{ weight_column }}{% endif %}

    from (select distinct {{ owner | names }} from {{ rows }}) as owners
    left join _members on {% for column in bridge.on %}{% if not loop.first %} and {% endif %}{{ column | name }} = {{ (column ~ "()") | name }}{% endfor %}

    {% for filter in filters %}
    {% if loop.first %}where{% else %}    and{% endif %} {{ filter.sql }}
    {% endfor %}
    group by {{ (owner + kept) | names }}
)

select fact.*{% for column in kept %}, {{ column | name("_groups") }}{% endfor %}{% if weight %}, {{ weight_column }}{% endif %}

from {{ rows }} as fact
join _groups on {{ same("fact", owner, "_groups") }}
