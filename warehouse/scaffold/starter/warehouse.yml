# The Lodestar demo: an invented grocer with six stores.
database: warehouse.duckdb
calendar: {fiscal_year_start: 2, pattern: 4-5-4, week_start: sunday, holidays: GB}
vars: {lapsed_after_days: 200}
targets:
  dev: {database: dev.duckdb}
