-- One row per join from many rows of a table to one row of another.
create or replace table meta.relationships (
    schema_name varchar,
    table_name varchar,
    column_name varchar,
    to_schema varchar,
    to_table varchar,
    to_column varchar,
    role varchar
)
