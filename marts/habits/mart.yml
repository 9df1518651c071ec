description: What comes next, and what comes round again.
models:
  journeys:
    method: sequences
    from: core.sales
    where: customer_id is not null
    sequence: customer_id
    order: sold_at
    item: product_name
    max_gap: 1 step
    max_size: 2
    min_support: 0.1
  cycles: {method: periods, from: core.sales, time: sold_at, value: amount, grain: day, missing: zero}
  lookalikes:
    method: similar
    from: core.sales
    time: sold_at
    value: amount
    series: product_category
    grain: month
    missing: zero
    top: 3
