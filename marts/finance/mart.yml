# Sales against the budget. A hybrid mart reads the core and sources of its own.
kind: hybrid
sources:
  budget:
    path: data/budget*.csv
    columns: {month: date, store_id: text, budget: "decimal(12,2)"}
    key: [month, store_id]
    on_change: replace
