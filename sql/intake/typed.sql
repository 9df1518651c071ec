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
        {% if find_totals %}
        -- A totals row has only numbers, after an optional label. True if it has the label; NULL for other rows.
        case when (f0 is null or f0 >= 'G') and regexp_full_match(
            concat_ws(chr(31), {{ all_fields }}), {{ formats.TOTAL_ROW }}
        ) then regexp_matches(coalesce({{ all_fields }}), {{ "^ *" ~ formats.TOTAL_LABEL }}) end as _total,
        {% else %}
        null::boolean as _total,
        {% endif %}
        _file
    from raw_fields
),

cleaned_text as (
    select
        {% for cast in casts %}
        {{ sql.cleaned(cast) }} as {{ cast.stage_column("text") }},
        {% endfor %}
        _total, _file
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
