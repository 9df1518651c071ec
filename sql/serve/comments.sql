-- One row per comment in a schema: its table, its column or NULL for the table's own, and its text.
select table_name, column_name, comment
from (
    select database_name, schema_name, table_name, null as column_name, comment from duckdb_tables()
    union all
    select database_name, schema_name, table_name, column_name, comment from duckdb_columns()
)
where database_name = {{ database }} and lower(schema_name) = lower({{ schema }}) and comment is not null
