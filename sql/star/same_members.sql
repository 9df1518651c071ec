-- One row per pair of loads that describe much the same members: at least half of those of the smaller.
{% from "star/macros.sql" import same %}
with members as (
    {% for rows in inputs %}
    {% if not loop.first %}union{% endif %}

    select distinct {{ key | names }}, _file from ({{ rows }}) where _file in ({{ files }})
    {% endfor %}
),

sized as (
    select *, count(*) over (partition by _file) as _row from members
)

select one._file, other._file
from sized as one
join sized as other on {{ same("one", key, "other") }} and one._file <> other._file
group by one._file, other._file, one._row, other._row
having count(*) * 2 >= least(one._row, other._row)
