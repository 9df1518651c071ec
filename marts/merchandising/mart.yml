# What sells together, and to whom. A dependent mart reads the core.
kind: dependent
models:
  baskets:
    method: rules
    from: core.sales
    basket: basket_id
    item: product_name
    min_support: 0.01
    min_confidence: 0.3
  segments:
    method: kmeans
    from: merchandising.customers
    columns: [recency, frequency, spend]
    k: 5
  scores:
    method: normalize
    from: merchandising.customers
    columns: [recency, frequency, spend]
    scale: minmax
aggregates:
  monthly_sales: {from: sales, by: [month, store, product_category]}
  monthly_stock: {from: stock, by: [month, store_id, product_id]}
