-- One row per table or view of the warehouse, and whether it is cheap to empty and fill again.
select schema_name, table_name, estimated_size <= {{ most_rows }} and index_count = 0 as is_light
from duckdb_tables()
where database_name = current_database()
union all
select schema_name, view_name, false
from duckdb_views()
where database_name = current_database() and not internal
