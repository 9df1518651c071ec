-- One row per link between two different nodes, by their numbers. A strength of 0 is no link, but a length of 0 is one.
select
    {% if directed %}
    a.id as source,
    b.id as target,
    {% else %}
    least(a.id, b.id) as source,
    greatest(a.id, b.id) as target,
    {% endif %}
    links.weight
from {{ links }} as links
join {{ nodes }} as a on links.source = a.node
join {{ nodes }} as b on links.target = b.node
where a.id <> b.id{% if not weights_are_lengths %} and links.weight > 0{% endif %}
