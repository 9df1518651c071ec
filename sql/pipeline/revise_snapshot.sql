-- Replaces, in one snapshot, the rows of each member for which two replays of its transform differ.
{% from "star/macros.sql" import same %}
{% set revised %}
(
    select distinct {{ key | names }}
    from ((from {{ before }} except all from {{ after }}) union all (from {{ after }} except all from {{ before }}))
) as revised
{%- endset %}
delete from {{ table }} as snapshot
using {{ revised }}
where snapshot._file = -{{ run }} and {{ same("snapshot", key, "revised") }};

create or replace table {{ table }} as
from {{ table }}
union all by name
select replayed.*, -{{ run }} as _file
from {{ after }} as replayed
semi join {{ revised }} on {{ same("replayed", key, "revised") }}
