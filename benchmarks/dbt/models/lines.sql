-- The lines of the files that this run is told to read.
select
    basket_id, household_id, store_id, product_id, transaction_timestamp as sold_at, quantity,
    sales_value, retail_disc, coupon_disc
from read_csv(
    '{{ var("files", "data/transactions*.csv") }}',
    types = {'sales_value': 'decimal(12,2)', 'retail_disc': 'decimal(12,2)', 'coupon_disc': 'decimal(12,2)'}
)
