-- One row per member that descends from a root, which has depth 1.
with recursive reached as (
    select _member, 1 as depth from {{ members }} where _parent is null
    union all
    select child._member, reached.depth + 1
    from reached
    join {{ members }} as child on child._parent = reached._member
    where reached.depth < {{ max_depth }}
)

from reached
