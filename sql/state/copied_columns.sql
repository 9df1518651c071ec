-- One row per column of any table that is a copy of a column of one dimension.
with recursive copies as (
    select schema_name, table_name, column_name, column_name as original
    from meta.columns
    where schema_name = 'core' and table_name = {{ table }}
    union
    select lineage.schema_name, lineage.table_name, lineage.column_name, copies.original
    from copies
    join meta.lineage
        on (lineage.source_schema, lineage.source_table, lineage.source_column)
            = (copies.schema_name, copies.table_name, copies.column_name)
    where lineage.how = 'copied'
)

select lower(schema_name || '.' || table_name), column_name, original from copies
