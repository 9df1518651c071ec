-- One row per table or view of the warehouse, and whether it has a comment.
select schema_name, table_name, comment is not null as has_comment
from duckdb_tables()
where database_name = current_database()
union all
select schema_name, view_name, comment is not null
from duckdb_views()
where database_name = current_database() and not internal
