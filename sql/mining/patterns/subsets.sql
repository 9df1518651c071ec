-- One row per itemset of several items and item of it, with the rest of the itemset.
with size_1 as (
    select id as itemset, count, item, parent as rest, cast(0 as bigint) as rest_count
    from {{ itemsets }}
    where size = 1
),
{% for size in range(2, max_size + 1) %}

size_{{ size }} as (
    select whole.id as itemset, whole.count, whole.item, rest.id as rest, rest.count as rest_count
    from {{ itemsets }} as whole
    join {{ itemsets }} as rest on rest.id = whole.parent
    where whole.size = {{ size }} and rest.size = {{ size - 1 }}
    union all
    select whole.id, whole.count, shorter.item, rest.id, rest.count
    from {{ itemsets }} as whole
    join size_{{ size - 1 }} as shorter on shorter.itemset = whole.parent
    join {{ itemsets }} as rest on rest.parent = shorter.rest and rest.item = whole.item
    where whole.size = {{ size }} and rest.size = {{ size - 1 }}
){% if not loop.last %},{% endif %}
{% endfor %}

{% for size in range(2, max_size + 1) %}
{% if not loop.first %}
union all
{% endif %}
select * from size_{{ size }}
{% endfor %}
