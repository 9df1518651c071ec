-- One row per value that the first disputed member has for one attribute on one date.
{% from "star/macros.sql" import same %}
select cast({{ attribute | name("seen") }} as varchar), min(seen._file)
from {{ observations }} as seen
join {{ disputed }} as disputed on {{ same("seen", key + ["_at"], "disputed") }}
where {{ attribute | name("seen") }} is not null
group by 1
order by 2, 1
limit 2
