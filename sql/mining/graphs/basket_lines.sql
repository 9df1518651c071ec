-- One row per item in a basket. `group_key` is the period or the graph that it belongs to, if the method has those.
with lines as (
    select
        {{ group_key }} as group_key,
        {% if options.basket | length == 1 %}
        {{ options.basket[0] | name }} as basket,
        {% else %}
        struct_pack({{ options.basket | names }}) as basket,
        {% endif %}
        {{ options.item | name }} as item
    from {{ rows }} as input
    where {{ options.item | name("input") }} is not null
    {% for column in options.basket %}
        and {{ column | name("input") }} is not null
    {% endfor %}
)

select distinct * from lines
