-- One row per item, frequent or not: the baskets that hold it, and whether the options let it be recommended.
select
    items.id,
    items.grp,
    items.name,
    cast(items.item as varchar) as item_key,
    cast({% if layout.has_labels %}items.label{% else %}null{% endif %} as varchar) as label,
    counts.count,
    totals.baskets,
    {{ is_wanted or true }}{% if is_unwanted %} and not {{ is_unwanted }}{% endif %} as is_offered
from {{ items }} as items
join (select item as id, count(*) as count from {{ basket_items }} group by item) as counts on counts.id = items.id
join (
    values {% for row in totals %}({{ row }}){% if not loop.last %}, {% endif %}{% endfor %}
) as totals (grp, baskets) on totals.grp = items.grp
