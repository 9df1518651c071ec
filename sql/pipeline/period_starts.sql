-- One row per day, after a fact's first and up to its last, on which a period of each of some kinds begins.
select today.date
from core.dim_date as today
join core.dim_date as yesterday on yesterday.date = today.date - 1
where today.date_key > (select min(date_key) from {{ fact }} where date_key > 0)
    and today.date_key <= (select max(date_key) from {{ fact }})
    {% for attributes in periods %}
    and row({{ attributes | names("today") }}) <> row({{ attributes | names("yesterday") }})
    {% endfor %}
order by today.date
