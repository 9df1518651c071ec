-- One row per input row whose features are all finite, with those features.
{% from "mining/clusters/common/expressions.sql" import is_usable %}
select *
from (
    select {% for value in values %}{{ value }} as {{ labels[loop.index0] }}{% if not loop.last %}, {% endif %}{% endfor %}
    from {{ table }} as source
) as features
where {{ is_usable(labels) }}
