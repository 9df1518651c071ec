-- One row per period of an aggregate that has rows from changed files, or has lost rows.
with days as (
    select date_key, count(*) as row_count, bool_or(_file in ({{ files }})) as has_changed_files
    from {{ fact }}
    group by date_key
),

fact_and_aggregate as (
    select
        {% for column, attribute in period.items() %}
        {{ attribute | name("calendar") }} as {{ column | name }},
        {% endfor %}
        days.row_count as "count()",
        days.has_changed_files as "bool_or()"
    from days
    join core.dim_date as calendar using (date_key)
    union all
    select {{ period | names }}, -{{ row_count | name }}, false
    from {{ table }}
)

select {{ period | names }}
from fact_and_aggregate
group by all
having bool_or("bool_or()") or sum("count()") <> 0
