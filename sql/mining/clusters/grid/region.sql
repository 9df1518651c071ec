-- One row per cell of a region: the largest cells inside it, and the finest cells that its edge cuts.
with overlapping_cells as (
    select
        *,
        {% for column in columns %}
        {%+ if not loop.first %}and {% endif %}{{ (column ~ "_from") | name }} >= {{ bounds[2 * loop.index0] }}
        and {{ (column ~ "_to") | name }} <= {{ bounds[2 * loop.index0 + 1] }}{% if loop.last %} as inside{% endif +%}
        {% endfor %}
    from {{ cells }}
    where
        {% for column in columns %}
        {%+ if not loop.first %}and {% endif %}{{ (column ~ "_to") | name }} >= {{ bounds[2 * loop.index0] }}
        and {{ (column ~ "_from") | name }} <= {{ bounds[2 * loop.index0 + 1] }}
        {% endfor %}
)

select child.*
from overlapping_cells as child
left join overlapping_cells as parent_cell on parent_cell.level = child.level - 1 and parent_cell.cell = child.parent
where (child.inside or child.level = {{ depth }}) and parent_cell.inside is not true
order by child.level, child.cell
