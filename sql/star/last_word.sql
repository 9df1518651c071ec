-- One row per observation that no later load overrules. With `on_conflict`, only a later load of the same path does.
select *
from {{ observations }}
qualify _rank = max(_rank) over (partition by {{ dimension.key | names }}, _at{% if dimension.on_conflict != "stop" %}, _extract{% endif %})
