-- One row per known itemset of {{ size }} items and basket that holds it.
select tree.id, tree.item, {% if baskets.clashes %}tree.items, {% endif %}grown.basket
from {{ grown }} as grown
join {{ tree }} as tree on tree.size = {{ size }} and tree.parent = grown.parent and tree.item = grown.item
