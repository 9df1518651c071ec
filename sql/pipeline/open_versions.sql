-- Adds a version of each row that is new or has changed.
{% from "pipeline/versions.sql" import same_values %}
insert into {{ history }} by name
select present.*, {{ now }} as valid_from, true as is_current
from {{ present }} as present
anti join (from {{ history }} where is_current) as version on {{ same_values("version", "present", types) }}
