-- One row per column of a transform and column of staging that it comes from, with its SQL if it is computed.
select lower(table_name), column_name, source_table, source_column, expression
from meta.lineage
where schema_name = 'staging' and source_schema = 'staging' and source_column is not null
