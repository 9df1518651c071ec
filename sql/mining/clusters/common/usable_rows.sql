-- One row per input row whose features are all finite.
{% from "mining/clusters/common/expressions.sql" import is_usable %}
select * from {{ table }} where {{ is_usable(columns | names) }}
