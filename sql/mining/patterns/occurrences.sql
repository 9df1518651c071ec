-- One row per itemset of {{ size }} items in the tree and basket that contains it.
select tree.id, tree.item, {% if baskets.ancestor_pairs %}tree.items, {% endif %}extended.basket
from {{ extended }} as extended
join {{ tree }} as tree on tree.size = {{ size }} and tree.parent = extended.parent and tree.item = extended.item
