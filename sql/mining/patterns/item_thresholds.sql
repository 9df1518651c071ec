-- One row per item: the baskets in its group, the search's minimum count there, and that of its hierarchy level.
select items.id, items.grp, cast(thresholds.baskets as bigint) as baskets, thresholds.min_count, thresholds.level_min_count
from {{ items }} as items
join (
    values {% for row in rows %}({{ row }}){% if not loop.last %}, {% endif %}{% endfor %}
) as thresholds (grp, level, baskets, min_count, level_min_count)
    on thresholds.grp = items.grp and thresholds.level = items.level
