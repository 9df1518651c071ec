-- One row per store and month: what it sold, against its budget.
with actual as (
    select cast(date_trunc('month', date) as date) as month, store_id, store_name, sum(amount) as sales
    from core.sales
    group by all
)

select month, store_id, store_name, sales, budget, sales - budget as variance
from actual
full join finance.budget using (month, store_id)
order by month, store_id
