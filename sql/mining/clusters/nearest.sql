-- One row per input row, in its order: just the cluster and the distance.
{% from "mining/scaling/arithmetic.sql" import packed %}
select found.cluster, found.distance
from (select {{ udf }}({{ packed(columns | names("source")) }}) as found from {{ table }} as source)
