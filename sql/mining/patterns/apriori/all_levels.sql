-- One row per frequent itemset of any size.
select [item] as items, count from {{ levels[0] }}
{% for level in levels[1:] %}
union all select [{{ columns[:loop.index + 1] }}], count from {{ level }}
{% endfor %}
