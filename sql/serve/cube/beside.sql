-- One row per group, with more measures of the same group beside its own.
{% from "star/macros.sql" import same %}
select cell.*, {{ added | names("more") }}
from {{ rows }} as cell
left join {{ more }} as more on {{ same("cell", keys, "more") }}
