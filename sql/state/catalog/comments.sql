-- One row per comment of some objects: their own, with no column, and those of their columns.
with described as (
    select schema_name, table_name, null as column_name, description from meta.catalog
    union all
    select schema_name, table_name, column_name, description from meta.columns
)

select *
from described
where description is not null and schema_name || '.' || table_name in ({{ objects }})
