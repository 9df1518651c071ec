-- One row per group: how many of its items could be in a frequent itemset, and how many of those are required.
select count(*), count(case when items.wanted then 1 end)
from {{ baskets.items }} as items
{% if search.last_required_item is none %}
where items.id in (select item from {{ itemsets }} where size = 1)
{% else %}
join {{ search.thresholds }} as thresholds on thresholds.id = items.id
where items.lines >= greatest(thresholds.min_count, {{ search.min_count }})
{% endif %}
group by items.grp
