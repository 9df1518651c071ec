-- One row per household: how lately, how often and how much it buys.
select
    household_id,
    date_diff('day', max(sold_at), (select max(sold_at) from core.fact_sales)) as recency,
    count(distinct basket_id) as frequency,
    sum(sales_value) as spend
from core.fact_sales
join core.dim_household using (household_key)
group by household_id
