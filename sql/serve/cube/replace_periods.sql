-- One row per group of an aggregate: unchanged, or recomputed if its period has changed.
{% from "star/macros.sql" import same %}
select kept.*
from {{ table }} as kept
anti join {{ periods }} as period on {{ same("kept", period | list, "period") }}
union all by name
(
{{ new }}
)
