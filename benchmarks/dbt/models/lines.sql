-- The lines of the files that this run is told to read.
select
    basket_id, household_id, store_id, product_id, transaction_timestamp as sold_at, quantity,
    sales_value, retail_disc, coupon_disc
from read_csv(
    '{{ var("files", "data/transactions*.csv") }}',
    header = true,
    auto_detect = false,
    columns = {
        household_id: 'bigint', store_id: 'bigint', basket_id: 'bigint', product_id: 'bigint', quantity: 'bigint',
        sales_value: 'decimal(12,2)', retail_disc: 'decimal(12,2)', coupon_disc: 'decimal(12,2)',
        coupon_match_disc: 'varchar', week: 'varchar', transaction_timestamp: 'timestamp'
    }
)
