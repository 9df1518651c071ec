-- One row per table, view and macro of the warehouse. Only tables have no definition.
select schema_name, name, definition
from (
    select database_name, schema_name, table_name as name, null as definition from duckdb_tables()
    union all
    select database_name, schema_name, view_name, sql from duckdb_views() where not internal
    union all
    select database_name, schema_name, function_name, macro_definition from duckdb_functions() where not internal
)
where database_name = current_database()
