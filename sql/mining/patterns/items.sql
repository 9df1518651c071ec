-- One row per item that is on enough lines to be frequent, numbered from rare to common.
-- `grp` is its group under `by`, `level` its level in a `hierarchy`, and `wanted` whether an option requires it.
{% set where = where_clause() %}
select cast(row_number() over (order by {% if is_required %}{{ is_required }} desc, {% endif %}lines, grp, item) as integer) as id, *, {{ is_required or false }} as wanted
from (
    {% if layout.has_labels %}
    {{ named }}
    {% else %}
    select {% if not layout.groups %}1 as {% endif %}grp, item, item as name, {% if layout.family %}min(family) as family, {% endif %}0 as level, count(*) as lines
    from {{ lines }}
    where item is not null
    group by {% if layout.groups %}grp, {% endif %}item
    having count(*) >= {{ min_count }}
    {% endif %}
) as counted
{% if layout.has_labels %}
{{ where() }} lines >= {{ min_count }}
{% endif %}
{% if is_excluded %}
{{ where() }} not {{ is_excluded }}
{% endif %}
