-- One row: for each column, a value that does not fit its kind if there is one, and what a type for it must hold.
{% import "intake/casts.sql" as sql with context %}
{% include "intake/typed.sql" %},

plain as (
    select
        {% for cast in casts if cast.kind == "number" %}
        {% set text, respelled, value = cast.working("text"), cast.working("respelled"), cast.working("value") %}
        case
            when {{ value }} is null then null
            when strlen({{ text }}) > 10 and abs({{ value }}) < 1e9 and abs({{ value }} - round({{ value }}, {{ most_decimals }})) < 1e-11
                and _is_exact(coalesce({{ respelled }}, replace({{ text }}, ',', '.')), {{ most_decimals }})
                then round({{ value }}, {{ most_decimals }})::varchar  -- without its float noise
            when {{ respelled }} is not null then {{ respelled }}
            when suffix({{ text }}, ' ') or {{ text }} < '!' then trim(replace({{ text }}, ',', '.'))
            else {% if cast.mark == "," %}replace({{ text }}, ',', '.'){% else %}{{ text }}{% endif %}

        end as {{ cast.working("plain") }},
        {% endfor %}
        *
    from "value"
    where _total is not true
)

select
    {% for cast in casts %}
    {% set text, plain, value = cast.working("text"), cast.working("plain"), cast.working("value") %}
    {
        {% if cast.kind == "number" %}
        'whole_digits': length(printf('%.0f', floor(max(abs({{ value }}))))),
        'decimals': max(case when contains({{ plain }}, '.') then strlen({{ plain }}) - instr({{ plain }}, '.') else 0 end),
        'is_float': bool_or(contains({{ plain }}, 'e') or contains({{ plain }}, 'E'))
            or max(abs({{ value }})) between 1e-320 and 1e-9,  -- too small for any of it to be noise
        'has_fraction': bool_or(contains({{ plain }}, '.') and not suffix({{ plain }}, '.0')),
        -- 02116, +4722334455 and 12E3 name things
        'is_code': bool_or(case
            when {{ plain }} < '1' and not prefix({{ plain }}, '0.') or contains({{ plain }}, 'E') or contains({{ plain }}, 'e')
                then regexp_full_match({{ plain }}, '-?0[0-9].*|\+[0-9]{7,}|[0-9]+[eE][0-9]+')
            when prefix({{ text }}, '+') then not contains({{ plain }}, '.') and strlen({{ plain }}) >= 7
        end),
        {% elif cast.kind == "moment" %}
        'has_clock': bool_or(contains({{ text }}, ':') or {{ cast.working("respelled") }}.clock <> '' or {{ cast.working("tried") }}::time > '00:00'),
        'has_zone': bool_or(suffix({{ text }}, 'Z') or {{ cast.working("respelled") }}.zone <> '') or {{ "%z" in cast.quick_format.lower() }},
        {% endif %}
        {% if cast.kind == "boolean" %}
        'misfit': min({{ text }}) filter (where not list_contains(['true', 'false', {{ spelling.TYPED_NULLS }}], lower(trim({{ text }}))))
        {% elif cast.is_parsed %}
        'misfit': min(case when {{ sql.is_flawed(cast) }} then {{ text }} end)
        {% else %}
        'misfit': min(null::varchar)
        {% endif %}
    },
    {% endfor %}
from plain
