-- One row per member of a parent-child dimension, as it was last described, with its key and its parent's as one value each.
-- A parent that is not described is a root. So is a member that is its own parent.
{% from "star/macros.sql" import any_set %}
with described as (
    select
        *,
        row({{ dimension.key | names }}) as _member,
        case when {{ any_set("member", dimension.parent) }} then row(
            {% for column in dimension.parent %}
            cast({{ column | name }} as {{ types[dimension.key[loop.index0]] | sql }}){% if not loop.last %},{% endif %}

            {% endfor %}
        ) end as _named_parent
    from {{ table }} as member
    where {{ any_set("member", dimension.key) }}
    {% if dimension.history %}
    qualify valid_from = max(valid_from) over (partition by {{ dimension.key | names }})
    {% endif %}
)

select * exclude (_named_parent), case when _named_parent is distinct from _member then _named_parent end as _parent
from described
union all by name
select distinct
    {% for column in dimension.key %}
    _named_parent[{{ loop.index }}] as {{ column | name }},
    {% endfor %}
    _named_parent as _member
from described as child
where _named_parent is not null and not exists (from described where _member = child._named_parent)
