-- One row per input row, with its cluster and how firmly it belongs there.
select
    source.*,
    assignments.cluster as {{ added.cluster }},
    {% if "role" in added %}
    ['noise', 'border', 'core'][assignments.role] as {{ added.role }}
    {% else %}
    assignments.strength as {{ added.strength }}
    {% endif %}
from {{ table }} as source
positional join {{ assignments }} as assignments
