-- One row per item that is on enough lines to be frequent, numbered from rare to common.
-- `grp` is its group under `by`, `level` its level in a `hierarchy`, and `wanted` whether an option requires it.
select cast(row_number() over (order by {% if is_required %}{{ is_required }} desc, {% endif %}lines, grp, item) as integer) as id, *, {{ is_required or false }} as wanted
from (
    select {% if not layout.groups %}1 as {% endif %}grp, item, {% if layout.has_labels %}min(label) as label, coalesce(min(label), cast(item as varchar)){% else %}item{% endif %} as name, {% if layout.family %}min(family) as family, {% endif %}{% if layout.levels %}max(level){% else %}0{% endif %} as level, count(*) as lines
    from {{ lines }}
    where item is not null
    group by {% if layout.groups %}grp, {% endif %}item
    having count(*) >= {{ min_count }}
) as counted
{% if is_excluded %}
where not {{ is_excluded }}
{% endif %}
