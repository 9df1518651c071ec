-- One row per period of an aggregate that has rows from changed files, or has lost rows.
with days as (
    select date_key, count(*) as row_count, bool_or(_file in ({{ files }})) as has_news
    from {{ fact }}
    group by date_key
),

both_sides as (
    select
        {% for column, attribute in period.items() %}
        {{ attribute | name("calendar") }} as {{ column | name }},
        {% endfor %}
        days.row_count as "count()",
        days.has_news as "bool_or()"
    from days
    join core.dim_date as calendar using (date_key)
    union all
    select {{ period | names }}, -{{ row_count | name }}, false
    from {{ table }}
)

select {{ period | names }}
from both_sides
group by all
having bool_or("bool_or()") or sum("count()") <> 0
