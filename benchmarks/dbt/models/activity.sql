select
    household_id,
    date_diff('day', max(sold_at), (select max(sold_at) from {{ ref('fact_sales') }})) as recency,
    count(distinct basket_id) as frequency,
    sum(sales_value) as spend
from {{ ref('fact_sales') }}
join {{ ref('dim_household') }} using (household_key)
group by household_id
