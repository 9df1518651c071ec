# The cash office's own books. An independent mart reads only its own sources,
# and is published even when the core's load fails.
kind: independent
sources:
  closings:
    path: data/tills*.csv
    columns: {day: date, store_id: text, rung_up: "decimal(12,2)", counted: "decimal(12,2)"}
    key: [day, store_id]
reconcile:
  takings:
    from: tills.closings
    measure: sum(rung_up)
    core: core.sales
    core_measure: sum(amount)
    by: {day: date, store_id: store_id}
    severity: warn
