-- One row per load of a table and date of the result, with a checksum of the rows that affect that date.
-- NULL stands for infinite dates too.
select
    {{ number }} as reading,
    cast({% if has_files %}_file{% else %}null{% endif %} as integer) as file_id,
    case when isfinite(cast(({{ date }}) as date)) then cast(({{ date }}) as date) end as date,
    sum(hash({{ (columns | names) or 1 }})) as checksum
from (
{{ rows }}
)
{% if files is not none %}
where _file in ({{ files or none }})
{% endif %}
group by 1, 2, 3
{% if files is not none %}
union all
from {{ stored }}
where reading = {{ number }} and (file_id in ({{ files or none }})) is not true
{% endif %}
