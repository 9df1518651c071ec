-- One row per mart, table, view and macro.
create or replace table meta.catalog (
    schema_name varchar,
    table_name varchar,
    kind varchar,
    description varchar,
    object_type varchar,
    parameters varchar,
    declared_in varchar,
    step varchar
)
