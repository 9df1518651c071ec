-- Ends the current version of each row that has changed or is gone.
{% from "pipeline/versions.sql" import same_values %}
update {{ history }} as version
set valid_to = {{ now }}, is_current = false
where version.is_current and not exists (
    from {{ present }} as present
    where {{ same_values("version", "present", types) }}
)
