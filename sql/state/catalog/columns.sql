-- One row per column of a table or view.
create or replace table meta.columns (
    schema_name varchar,
    table_name varchar,
    column_name varchar,
    position integer,
    data_type varchar,
    description varchar
)
