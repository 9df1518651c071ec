-- One row per column and column that it directly comes from.
create or replace table meta.lineage (
    schema_name varchar,
    table_name varchar,
    column_name varchar,
    how varchar,
    source_schema varchar,
    source_table varchar,
    source_column varchar,
    expression varchar
)
