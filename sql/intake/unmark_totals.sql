-- Clears the mark of each row that only looked like a total.
update {{ rows }}
set _total = null
where _total is not null and {{ row }} not in (select position from {{ aside }})
