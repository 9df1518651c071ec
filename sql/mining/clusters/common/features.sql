-- One row per input row: its features, {% if with_hash %}their hash, {% endif %}and whether all are finite.
{% from "mining/clusters/common/expressions.sql" import is_usable %}
select
    *,
    {% if with_hash %}
    hash({{ labels }}, 0) as hash,
    {% endif %}
    coalesce({{ is_usable(labels) }}, false) as is_usable
from (
    select {% for value in values %}{{ value }} as {{ labels[loop.index0] }}{% if not loop.last %}, {% endif %}{% endfor %}
    from {{ table }} as source
) as features
