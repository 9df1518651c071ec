-- Deletes one row per row about a table that meta.catalog no longer lists.
delete from {{ table }} as detail
where not exists (
    from meta.catalog as listed
    where listed.schema_name = detail.schema_name and listed.table_name = detail.table_name
)
