-- One row per customer: how lately, how often and how much they buy.
with bought as (
    select
        customer_id,
        date_diff('day', max(date), (select max(date) from core.sales)) as recency,
        count(distinct basket_id) as frequency,
        sum(amount) as spend
    from core.sales
    where customer_id is not null
    group by customer_id
)

select customer_id, name, age, tier, recency, frequency, spend, has_lapsed(recency) as lapsed
from bought
join core.dim_customer using (customer_id)
where is_current
order by customer_id
