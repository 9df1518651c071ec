{{ config(materialized='incremental', incremental_strategy='append') }}
select
    product_key, household_key, store_key,
    cast(year(sold_at) * 10000 + month(sold_at) * 100 + day(sold_at) as integer) as date_key,
    basket_id, sold_at, quantity, sales_value, retail_disc, coupon_disc
from {{ ref('lines') }}
left join {{ ref('dim_product') }} using (product_id)
left join {{ ref('dim_household') }} using (household_id)
left join {{ ref('dim_store') }} using (store_id)
