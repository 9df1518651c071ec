-- One row per cell of a region: the largest cells inside it, and the finest that its edge cuts.
with touched as (
    select
        *,
        true
        {% for column in columns %}
        and {{ (column ~ "_from") | name }} >= {{ bounds[2 * loop.index0] }}
        and {{ (column ~ "_to") | name }} <= {{ bounds[2 * loop.index0 + 1] }}
        {% endfor %}
        as inside
    from {{ cells }}
    where true
        {% for column in columns %}
        and {{ (column ~ "_to") | name }} >= {{ bounds[2 * loop.index0] }}
        and {{ (column ~ "_from") | name }} <= {{ bounds[2 * loop.index0 + 1] }}
        {% endfor %}
)

select child.*
from touched as child
left join touched as above on above.level = child.level - 1 and above.cell = child.parent
where (child.inside or child.level = {{ depth }}) and above.inside is not true
order by child.level, child.cell
