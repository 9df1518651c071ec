-- One row per item: the baskets in its group, and the counts that the search and the result ask for.
select items.id, items.grp, cast(limits.total as bigint) as total, limits.needed, limits.bar
from {{ items }} as items
join (
    values {% for row in rows %}({{ row }}){% if not loop.last %}, {% endif %}{% endfor %}

) as limits (grp, level, total, needed, bar) on limits.grp = items.grp and limits.level = items.level
