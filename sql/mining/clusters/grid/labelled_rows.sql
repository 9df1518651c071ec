-- One row per input row, with the cluster of its cell.
{% from "mining/clusters/grid/expressions.sql" import cell %}
select
    source.*,
    {%+ if udf %}{{ udf }}({{ cell(axes, size) }}){% else %}null::integer{% endif %} as {{ added.cluster }}
from {{ table }} as source
