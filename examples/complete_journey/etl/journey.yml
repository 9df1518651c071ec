# A year of grocery purchases by 2,469 households: 84.51°'s Complete Journey.
sources:
  transactions:
    path: data/transactions*.csv
    columns:
      basket_id: integer
      household_id: integer
      store_id: integer
      product_id: integer
      sold_at: {type: timestamp, from: transaction_timestamp}
      quantity: integer
      sales_value: decimal(12,2)
      retail_disc: decimal(12,2)
      coupon_disc: decimal(12,2)
  products:
    path: data/products.csv
    columns:
      product_id: integer
      department: text
      product_category: text
      product_type: text
      brand: text
      package_size: text
  demographics:
    path: data/demographics.csv
    columns:
      household_id: integer
      age: text
      income: text
      home_ownership: text
      household_size: text

dimensions:
  product:
    from: products
    key: [product_id]
    hierarchy: [department, product_category, product_type]
  household:  # only 801 are described; the rest become inferred members
    from: demographics
    key: [household_id]
  store:
    key: [store_id]

facts:
  sales:
    from: transactions
    time: sold_at
    dimensions: {product: product_id, household: household_id, store: store_id}
    measures:
      quantity: sum
      sales_value: sum
      retail_disc: sum
      coupon_disc: sum
      baskets: {aggregate: count_distinct, column: basket_id}
