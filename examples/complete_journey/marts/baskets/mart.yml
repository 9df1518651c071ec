models:
  products: {method: itemsets, from: core.sales, basket: basket_id, item: product_id, min_count: 156}
  types: {method: rules, from: core.sales, basket: basket_id, item: product_type, min_count: 156, min_confidence: 0.5}
