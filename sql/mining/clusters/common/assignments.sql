-- One row per input row, in the same order: its cluster and its distance to the centre.
{% from "mining/scaling/expressions.sql" import as_struct %}
select nearest.cluster, nearest.distance
from (select {{ udf }}({{ as_struct(values) }}) as nearest from {{ table }} as source)
