-- One row per scrubbed row whose key, as far as it still has one, a new row of an erased member has too.
{% from "star/macros.sql" import same, any_set %}
select held._row, held._file
from (
{{ held }}
) as held
semi join (from {{ new }} where {{ is_theirs }}) as again on {% if rest %}{{ same("held", rest, "again") }}{% else %}true{% endif %}

where not {{ any_set("held", parts) }}
