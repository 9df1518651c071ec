-- One row per pair of loads where the later lies within the earlier's span, and starts or ends amid one of its days.
select distinct later._file as winner, earlier._file as loser
from {{ days }} as later
join {{ days }} as earlier on earlier.day = later.day and earlier._rank < later._rank
where earlier.first <= later.first and later.last <= earlier.last
    and (earlier.day_first < later.first or later.last < earlier.day_last)
order by all
