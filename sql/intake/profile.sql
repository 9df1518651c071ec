-- One row: for each column, a value that does not parse, if there is one, and the statistics that decide its type.
{% import "intake/casts.sql" as sql with context %}
{% if repetitive %}
{% set fields %}
    -- Each distinct value once, beside NULLs.
    select {{ repetitive }}, 0 as _file
    from (
{{ fields }}
    )
    group by grouping sets ({{ repetitive }})
{% endset %}
{% endif %}
{% include "intake/typed.sql" %},

number_literals as (  -- each number as a SQL literal; NULL for plain integers, which need no further checks
    select
        {% for cast in casts if cast.kind == "number" %}
        {% set text, normalized, value = cast.stage_column("text"), cast.stage_column("normalized"), cast.stage_column("value") %}
        case
            when {{ value }} is null then null
            {% if cast.is_percentage %}
            when {{ normalized }} is not null then replace({{ normalized }}, 'e-2', '')
            {% endif %}
            when {{ value }} = floor({{ value }}) and try_cast({{ value }} as bigint)::varchar = {{ text }} then null
            when (strlen({{ text }}) > 16 or abs({{ value }}) between 1e-320 and 1e-11)
                and abs({{ value }}) < 1e9 and abs({{ value }} - round({{ value }}, {{ max_decimals }})) < 1e-11
                and _fits_scale(coalesce({{ normalized }}, replace({{ text }}, ',', '.')), {{ max_decimals }})
                then round({{ value }}, {{ max_decimals }})::varchar  -- without its float noise
            when {{ normalized }} is not null then {{ normalized }}
            when suffix({{ text }}, ' ') or {{ text }} < '!' then trim(replace({{ text }}, ',', '.'))
            else {% if cast.decimal_mark == "," %}replace({{ text }}, ',', '.'){% else %}{{ text }}{% endif %}

        end as {{ cast.stage_column("literal") }},
        {% endfor %}
        *
    from typed_values
),

literal_features as (
    select
        {% for cast in casts if cast.kind == "number" %}
        {% set literal = cast.stage_column("literal") %}
        strlen({{ literal }}) - nullif(instr({{ literal }}, '.'), 0) as {{ cast.stage_column("decimals") }},
        contains({{ literal }}, 'e') or contains({{ literal }}, 'E') as {{ cast.stage_column("exponent") }},
        {% endfor %}
        *
    from number_literals
)

select
    {% for cast in casts %}
    {% set text, literal, value = cast.stage_column("text"), cast.stage_column("literal"), cast.stage_column("value") %}
    {
        {% if cast.kind == "number" %}
        'whole_digits': length(printf('%.0f', floor(max(abs({{ value }}))))),
        'decimals': coalesce(max({{ cast.stage_column("decimals") }}), 0) + {{ 2 if cast.is_percentage else 0 }},
        'is_float': bool_or({{ cast.stage_column("exponent") }})
            or max(abs({{ value }})) between 1e-320 and 1e-9,  -- too small for any of it to be noise
        'has_fraction': bool_or({{ cast.stage_column("decimals") }} > 0 and not suffix({{ literal }}, '.0')),
        -- 02116, +4722334455, ="1001" and 12E3 are identifiers, not numbers. So are long ones that became 5.01235E+12.
        'is_code': bool_or(case
            when prefix({{ text }}, '+') then {{ cast.stage_column("decimals") }} is null and strlen({{ literal }}) >= 7
            when prefix({{ text }}, '=') and {{ cast.stage_column("decimals") }} is null then true
            when prefix({{ text }}, '0') and not prefix({{ text }}, '0.') then regexp_matches({{ text }}, '^0[0-9eE]')
            when {{ cast.stage_column("exponent") }} or (prefix({{ literal }}, '0') and not prefix({{ literal }}, '0.'))
                then regexp_full_match({{ literal }}, '0[0-9].*|[0-9]+[eE][0-9]+')
        end) or (
            min({{ value }}) >= 1e11 and max({{ value }}) < 1e20
            and bool_or(case when {{ cast.stage_column("exponent") }} then regexp_full_match({{ text }}, {{ formats.LOST_DIGITS }}) end)
        ),
        {% elif cast.kind == "datetime" %}
        -- 2009-10 and 2010-11 are fiscal years, unless a value such as 2009-11 shows that they are months.
        'is_years': bool_and(case
            when strlen({{ text }}) = 7 and regexp_full_match({{ text }}, '[0-9]{4}[-/][0-9]{2}')
                then ({{ text }}[3:4]::integer + 1) % 100 = {{ text }}[6:7]::integer
            when {{ value }} is not null or {{ sql.is_invalid(cast) }} then false
        end),
        'has_time': bool_or(contains({{ text }}, ':') or {{ cast.stage_column("normalized") }}.time <> '' or try({{ cast.stage_column("unchecked") }}::timestamp::time) > '00:00'),
        'has_zone': bool_or(suffix({{ text }}, 'Z') or {{ cast.stage_column("normalized") }}.zone <> '') or {{ "%z" in cast.fast_format.lower() }},
        {% endif %}
        {% if cast.kind == "boolean" %}
        'invalid_value': min({{ text }}) filter (where not list_contains(['true', 'false', {{ formats.TYPED_NULLS }}], lower(trim({{ text }}))))
        {% elif cast.is_parsed %}
        'invalid_value': min(case when {{ sql.is_invalid(cast) }} then {{ text }} end)
        {% else %}
        'invalid_value': min(null::varchar)
        {% endif %}
    },
    {% endfor %}
from literal_features
