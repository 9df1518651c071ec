-- One row: for each column, a value that does not fit its kind if there is one, and what a type for it must hold.
{% import "intake/casts.sql" as sql with context %}
{% include "intake/typed.sql" %},

plain as (  -- each number as SQL writes it; NULL for plain integers, which need no further look
    select
        {% for cast in casts if cast.kind == "number" %}
        {% set text, respelled, value = cast.working("text"), cast.working("respelled"), cast.working("value") %}
        case
            when {{ value }} is null then null
            when {{ value }} = floor({{ value }}) and try_cast({{ value }} as bigint)::varchar = {{ text }} then null
            when (strlen({{ text }}) > 16 or abs({{ value }}) between 1e-320 and 1e-11)
                and abs({{ value }}) < 1e9 and abs({{ value }} - round({{ value }}, {{ most_decimals }})) < 1e-11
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
),

measured as (
    select
        {% for cast in casts if cast.kind == "number" %}
        {% set plain = cast.working("plain") %}
        strlen({{ plain }}) - nullif(instr({{ plain }}, '.'), 0) as {{ cast.working("decimals") }},
        contains({{ plain }}, 'e') or contains({{ plain }}, 'E') as {{ cast.working("exponent") }},
        {% endfor %}
        *
    from plain
)

select
    {% for cast in casts %}
    {% set text, plain, value = cast.working("text"), cast.working("plain"), cast.working("value") %}
    {
        {% if cast.kind == "number" %}
        'whole_digits': length(printf('%.0f', floor(max(abs({{ value }}))))),
        'decimals': max({{ cast.working("decimals") }}),
        'is_float': bool_or({{ cast.working("exponent") }})
            or max(abs({{ value }})) between 1e-320 and 1e-9,  -- too small for any of it to be noise
        'has_fraction': bool_or({{ cast.working("decimals") }} > 0 and not suffix({{ plain }}, '.0')),
        -- 02116, +4722334455 and 12E3 name things
        'is_code': bool_or(case
            when prefix({{ text }}, '+') then {{ cast.working("decimals") }} is null and strlen({{ plain }}) >= 7
            when {{ cast.working("exponent") }} or (prefix({{ plain }}, '0') and not prefix({{ plain }}, '0.'))
                then regexp_full_match({{ plain }}, '0[0-9].*|[0-9]+[eE][0-9]+')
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
from measured
