-- One row per number of frequent items that baskets have, the largest first.
select size, count(*) as baskets
from (select count(*) as size from {{ basket_items }} group by basket) as sizes
group by size
order by size desc
