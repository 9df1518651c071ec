-- Clears `_total` on the rows that only looked like totals.
update {{ rows }}
set _total = null
where _total is not null and {{ row_id }} not in (select position from {{ excluded }})
