-- One row per macro in the warehouse: its full name in lower case, and the definitions of its overloads.
select
    lower(schema_name || '.' || function_name) as name,
    string_agg(concat('(', list_aggregate(parameters, 'string_agg', ', '), ') as ', macro_definition), '; ' order by len(parameters))
from duckdb_functions()
where database_name = current_database() and not internal
group by name
