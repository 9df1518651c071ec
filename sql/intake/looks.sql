{#- How a row's fields differ from the `shape` of its table. These find the rows that Python then judges. -#}

{# Roughly what the cast would give, as `cells.number` does. #}
{% macro number(field) %}
{% set ungrouped %}regexp_replace({{ field }}, {{ cells.GROUPING[shape.decimal_mark] }}, '\1', 'g'){% endset %}
coalesce(
    {% if shape.decimal_mark == "." %}
    try_cast({{ field }} as double),
    {% else %}
    case when not contains({{ field }}, '.') and not contains({{ field }}, ',') then try_cast({{ field }} as double) end,
    {% endif %}
    try_cast(replace(regexp_replace({{ ungrouped }}, {{ cells.NO_DIGITS }}, '', 'g'), ',', '.') as double)
        * case when regexp_matches({{ field }}, {{ cells.MINUS }}) then -1 else 1 end
)
{%- endmacro %}


{% macro has_total_word(some_fields) %}
{% set text %}{% if some_fields[1:] %}concat_ws(' ', {{ some_fields }}){% else %}{{ some_fields }}{% endif %}{% endset %}
regexp_matches({{ text }}, {{ cells.TOTAL_WORD }}, 'i')
{%- endmacro %}


{% macro lacks_date() %}
{% set date = fields[shape.date_column] %}
{% if shape.dates_start_with_digit %}
({{ date }} is null or {{ date }} >= ':' or {{ date }} < '0')
{%- else %}
not regexp_matches(coalesce({{ date }}, ''), '[0-9]')
{%- endif %}
{% endmacro %}


{% macro is_gap(at) %}
{% if at == shape.date_column %}
{{ lacks_date() }}
{%- elif shape.kinds[at] == "number" %}
number_{{ at }} is null
{%- else %}
coalesce(trim({{ fields[at] }}), '') = ''
{%- endif %}
{% endmacro %}


{% macro has_one_text() %}
{% for at in shape.columns("text") %}(coalesce({{ fields[at] }}, '') > '')::integer + {% endfor %}0 <= 1
{%- endmacro %}


{# Whether it has its date, or else a number, and the texts that every row has. #}
{% macro is_usual() %}
{% set typed = [shape.date_column] if shape.date_column is not none else shape.columns("number") %}
{% set probes = typed | select("in", shape.filled) | reject("in", numeric_names) | list %}
{% if probes %}
{{ fields[probes[0]] }} >= '0' and {{ fields[probes[0]] }} < ':'
{%- for at in shape.columns("text") if at in shape.always_filled %} and {{ fields[at] }} > ''{% endfor %}
{%- if may_hold_totals and shape.date_column is none and shape.kinds[0] == "text" %} and not {{ has_total_word(fields[:1]) }}{% endif %}
{%- else %}
false
{%- endif %}
{% endmacro %}


{# Whether it has words in place of all its dates and numbers, as the header of another table does. #}
{% macro may_be_header() %}
{% set typed = shape.columns("date", "number") %}
{% set probe = fields[typed[0]] %}
case when {{ probe }} >= 'A' then not list_contains([{{ nulls }}], lower({{ probe }}))
    and not regexp_matches(concat({% for at in typed %}{{ fields[at] }}, {% endfor %}''), '[0-9]') end
{%- endmacro %}


{# Whether it lacks its date or a text, and has a word such as "Total" or little but numbers. #}
{% macro may_be_total() %}
{% set gap %}{% for at in shape.columns("text") if at in shape.always_filled %}coalesce({{ fields[at] }}, '') = '' or {% endfor %}false{% endset %}
case
    {% if shape.date_column is not none %}
    when {{ lacks_date() }} then {% if shape.date_column in shape.always_filled %}{{ has_one_text() }} or {% endif %}{{ has_total_word(fields) }}
    when {{ gap }} then {{ has_total_word(fields) }}
    {% else %}
    when {{ gap }} then {{ has_one_text() }} or {{ has_total_word(fields) }}
    else {{ has_total_word(fields[:2]) }}
    {% endif %}
end
{%- endmacro %}
