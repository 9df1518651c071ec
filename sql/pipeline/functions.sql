-- One row per built-in function or keyword: whether it reads the date or the time, and a macro's definition.
with overloads as (
    select
        function_name,
        macro_definition,
        stability,
        len(parameter_types) as arguments,
        -- Of the functions that can change between queries, most only depend on the time zone. One that reads
        -- the clock gives a point in time from no argument, or a span from just one point.
        case
            when stability <> 'CONSISTENT_WITHIN_QUERY' then null
            when arguments = 0 and return_type = 'DATE' then 'date'
            when arguments = 0 and return_type like 'TIME%' then 'time'
            when arguments = 1 and return_type = 'INTERVAL' and parameter_types[1] like 'TIMESTAMP%' then 'date'
        end as clock
    from duckdb_functions()
    where internal
    union all by name
    select keyword_name as function_name from duckdb_keywords() where keyword_category = 'reserved'
)

select
    lower(function_name) as name,
    max(clock) as clock,
    max(arguments) filter (clock is not null) as arguments,
    string_agg(macro_definition, ' ') as definition,
    bool_or(stability = 'VOLATILE') as is_random
from overloads
group by all
