"""Runs the SQL that is rendered for DuckDB on a Spark cluster. Only `engine: spark` imports this."""
