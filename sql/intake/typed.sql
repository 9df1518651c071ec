{#- The steps from raw fields to typed values, which rows.sql and profile.sql select from.
    Each value gets a fast, strict cast. Only a value that fails it is normalized and cast again. -#}
{% import "intake/casts.sql" as sql with context %}
with raw_fields as (
{{ fields }}
),

raw_text as (
    select
        {% for cast in casts %}
        {{ sql.raw(cast) }} as {{ cast.stage_column("raw") }},
        {% endfor %}
        _file
    from raw_fields
),

cleaned_text as (
    select
        {% for cast in casts %}
        {{ sql.cleaned(cast) }} as {{ cast.stage_column("text") }},
        {% endfor %}
        _file
    from raw_text
),
{% set stages = [
    ("unchecked", "unchecked_casts", "DuckDB's own casts, which are fast but may round or misread a value."),
    ("strict", "strict_casts", "Those casts where they are certain to be right, and NULL elsewhere."),
    ("normalized", "normalized_text", "The remaining values: numbers without currency or grouping, timestamps in parts."),
    ("lenient", "lenient_casts", "A second cast of those, which is NULL if it would lose a digit."),
] if casts | selectattr("is_parsed") | list else [] %}
{% for stage, step, comment in stages + [("value", "typed_values", "")] %}

{% if comment %}
-- {{ comment | safe }}
{% endif %}
{{ step | safe }} as (
    select
        {% for cast in casts if cast.is_parsed %}
        {{ sql[stage](cast) }} as {{ cast.stage_column(stage) }},
        {% endfor %}
        *
    from {{ ("cleaned_text" if loop.first else loop.previtem[1]) | safe }}
){% if not loop.last %},{% endif %}

{% endfor %}
