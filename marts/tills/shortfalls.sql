-- One row per store: how often its tills were short, and by how much.
select store_id, count(*) filter (counted < rung_up) as days_short, sum(rung_up - counted) as shortfall
from tills.closings
group by store_id
order by shortfall desc
