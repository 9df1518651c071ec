-- One row per set of items that at least min_support of the baskets hold.
with recursive
{% include "serve/macros/search.sql" %}


select
    _items as items,
    cast(len(_items) as integer) as size,
    _count as count,
    _count / (select _baskets from _threshold) as support,
    array_to_string(_items, ', ') as items_text
from _itemsets
order by _count desc, size, items_text
