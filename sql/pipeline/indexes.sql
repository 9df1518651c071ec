-- One row per index in the warehouse, with the statement that makes it. Runs make none, so all are users' own.
select schema_name, index_name, table_name, sql
from duckdb_indexes()
where database_name = current_database() and sql is not null
