tests:
  a_basket_counts_once_and_customers_lapse:
    table: merchandising.customers
    given:
      core.sales:
        - {customer_id: A, basket_id: B1, date: 2025-12-31, amount: 4.00}
        - {customer_id: A, basket_id: B1, date: 2025-12-31, amount: 2.50}
        - {customer_id: B, basket_id: B2, date: 2025-01-01, amount: 9.00}
        - {customer_id: null, basket_id: B3, date: 2025-06-01, amount: 1.00}
      core.dim_customer:
        - {customer_id: A, tier: basic, is_current: false}
        - {customer_id: A, tier: gold, is_current: true}
        - {customer_id: B, tier: basic, is_current: true}
    expect:
      - {customer_id: A, tier: gold, frequency: 1, spend: 6.50, lapsed: false}
      - {customer_id: B, tier: basic, frequency: 1, spend: 9.00, lapsed: true}
