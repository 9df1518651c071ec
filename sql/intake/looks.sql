{#- How a row's fields differ from the `shape` of its table. These find the rows that Python then judges. -#}

{# A field as a whole number of 1/unit. #}
{% macro number(field) %}
try_cast(round({{ unit }} * coalesce(
    {%- if shape.decimal_mark == "." %}try_cast({{ field }} as double), {% endif -%}
    try_cast(replace(regexp_replace(regexp_replace({{ field }}, {{ cells.GROUPING[shape.decimal_mark] }}, '\1', 'g'), {{ cells.NO_DIGITS }}, '', 'g'), ',', '.') as double)
    * case when regexp_matches({{ field }}, {{ cells.MINUS }}) then -1 else 1 end
)) as decimal(24,0))::hugeint
{%- endmacro %}


{% macro has_total_word(some_fields) %}
regexp_matches(lower(concat_ws(' ', {{ some_fields }})), {{ cells.TOTAL_WORD }})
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
{% for at in shape.columns("text") %}({{ fields[at] }} is not null)::integer + {% endfor %}0 <= 1
{%- endmacro %}


{# Whether it has words in place of all its dates and numbers, as the header of another table does. #}
{% macro may_be_header() %}
{% set typed = shape.columns("date", "number") %}
{% set probe = fields[typed[0]] %}
case when {{ probe }} >= 'A' then not list_contains([{{ nulls }}], lower({{ probe }}))
    and not regexp_matches(concat({% for at in typed %}{{ fields[at] }}, {% endfor %}''), '[0-9]') end
{%- endmacro %}


{# Whether it has a gap and a word such as "Total", or little but numbers. The quick tests come first. #}
{% macro may_be_total() %}
{% set texts = shape.columns("text") %}
{% set gap %}{% for at in texts if at in shape.always_filled %}{{ fields[at] }} is null or {% endfor %}false{% endset %}
case
    {% if shape.date_column is not none %}
    when {{ lacks_date() }} then {{ has_total_word(fields) }}
        {%- if shape.date_column in shape.always_filled %} or {{ has_one_text() }}{% endif %}

    when {{ gap }} then {{ has_total_word(fields) }}
    {% else %}
    when {{ gap }} then {{ has_one_text() }} or {{ has_total_word(fields) }}
    when f0 is null or f0 >= 'A' then {{ has_total_word(fields[:2]) }}
    {% endif %}
end
{%- endmacro %}
