-- One row per itemset that meets the options, with the number of baskets that were mined.
{% set where = where_clause() %}
{% if baskets.layout.groups %}
select itemsets.id, size, count, items, thresholds.grp, thresholds.baskets
from {{ itemsets }} as itemsets
join {{ search.thresholds }} as thresholds on thresholds.id = itemsets.item
{% else %}
select id, size, count, items, 1 as grp, cast({{ baskets.total }} as bigint) as baskets
from {{ itemsets }} as itemsets
{% endif %}
{% if options.min_size > 1 %}
{{ where() }} size >= {{ options.min_size }}
{% endif %}
{% if options.max_size %}
{{ where() }} size <= {{ options.max_size }}
{% endif %}
{% if options.containing %}
{{ where() }} itemsets.id in ({{ baskets.itemsets_with(itemsets, options.containing) }})
{% endif %}
{% if options.level_support %}
{{ where() }} itemsets.id in (
    select members.id
    from (select id, count, unnest(items) as member from {{ itemsets }}) as members
    join {{ search.thresholds }} as thresholds on thresholds.id = members.member
    where members.count >= thresholds.level_min_count
)
{% endif %}
