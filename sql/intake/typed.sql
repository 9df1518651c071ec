{#- The steps from fields to typed values, which rows.sql and profile.sql select from.
    Each value gets a quick, strict cast. Only one that fails it is respelled and tried again. -#}
{% import "intake/casts.sql" as sql with context %}
with fields as (
{{ fields }}
),

written as (
    select
        {% for cast in casts %}
        {{ sql.written(cast) }} as {{ cast.working("written") }},
        {% endfor %}
        {% if find_totals %}
        -- A row of totals has a label, or none, and then only numbers. This says whether it has the label.
        case when (f0 is null or f0 >= 'G') and regexp_full_match(
            concat_ws(chr(31), {{ all_fields }}), {{ spelling.TOTAL_ROW }}
        ) then regexp_matches(coalesce({{ all_fields }}), {{ "^ *" ~ spelling.TOTAL_LABEL }}) end as _total,
        {% else %}
        null::boolean as _total,
        {% endif %}
        _file
    from fields
),

cleaned as (
    select
        {% for cast in casts %}
        {{ sql.cleaned(cast) }} as {{ cast.working("text") }},
        {% endfor %}
        _total, _file
    from written
),
{% for stage, previous in [("tried", "cleaned"), ("quick", "tried"), ("respelled", "quick"), ("lenient", "respelled"), ("value", "lenient")] %}

{{ stage | name }} as (
    select
        {% for cast in casts if cast.is_parsed %}
        {{ sql[stage](cast) }} as {{ cast.working(stage) }},
        {% endfor %}
        *
    from {{ previous | name }}
){% if not loop.last %},{% endif %}

{% endfor %}
