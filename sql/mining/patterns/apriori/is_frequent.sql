{# A having clause: the rows counted for an itemset are enough, in the group of its `first_item`. #}
having count(*) >= {{ search.min_count }}
{% if baskets.layout.groups %}
    and count(*) >= (select min_count from {{ search.thresholds }} where id = {{ first_item }})
{% endif %}
