{{ config(materialized='view') }}
select * exclude (is_inferred)
from {{ ref('fact_sales') }}
left join {{ ref('dim_product') }} using (product_key)
left join {{ ref('dim_household') }} using (household_key)
left join {{ ref('dim_store') }} using (store_key)
left join {{ ref('dim_date') }} using (date_key)
