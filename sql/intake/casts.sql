{#- One column's expression at each step of typed.sql. -#}

{% macro written(cast) %}
{% if cast.kind == "native" %}
cast({{ cast.field }} as {{ cast.column.sql_type }})
{%- elif cast.column.trim and (cast.kind == "text" or cast.nulls or cast.column.map) %}
_trimmed({{ cast.field }}::varchar)
{%- else %}
{{ cast.field }}::varchar
{%- endif %}
{% endmacro %}


{% macro cleaned(cast) %}
{% set column, written = cast.column, cast.working("written") %}
{% set text %}
{% if cast.kind == "native" or not column.case %}{{ written }}{% elif column.case == "lower" %}lower({{ written }}){% else %}upper({{ written }}){% endif %}
{% endset %}
{% if cast.kind != "native" and (column.map or cast.nulls) %}
case {% for old, new in column.map.items() %}when {{ text }} = {{ old }} then {{ new }} {% endfor %}
{% if cast.nulls %}when {{ written }} in ({{ cast.nulls }}) then null {% endif %}else {{ text }} end
{%- else %}
{{ text }}
{%- endif %}
{% endmacro %}


{# DuckDB's own cast, which is fast but takes too much: it rounds 2.5 to 3, and reads 03/04/24 as the year 3. #}
{% macro tried(cast) %}
{% set text = cast.working("text") %}
{% if cast.kind == "number" and cast.mark == "," %}
try_cast(replace({{ text }}, ',', '.') as {{ cast.column.sql_type }})
{%- elif cast.kind in ("number", "boolean") %}
try_cast({{ text }} as {{ cast.column.sql_type }})
{%- else %}
try_strptime({{ text }}, {{ cast.quick_format }})
{%- endif %}
{% endmacro %}


{# That cast, where it is sure to be right. #}
{% macro quick(cast) %}
{% set column, text, tried = cast.column, cast.working("text"), cast.working("tried") %}
{% set pointless = cast.mark == "," or "." in cast.doubted_marks %}
{% if column.type == "double" %}
case when isfinite({{ tried }}) and not contains({{ text }}, '_'){% if pointless %} and not contains({{ text }}, '.'){% endif %} then {{ tried }} end
{%- elif cast.kind == "number" %}
case{% if pointless %} when contains({{ text }}, '.') then null{% endif %}

            when prefix({{ tried }}::varchar, {% if cast.mark == "," %}replace({{ text }}, ',', '.'){% else %}{{ text }}{% endif %}) then {{ tried }}
            when regexp_full_match({{ text }}, {{ "-?[0-9]+([%s][0-9]{0,%d}0*)?" % (cast.mark, 38 if column.round else column.scale) }}) then {{ tried }}
        end
{%- elif cast.kind == "moment" %}
case when {{ tried }} between '1000-01-01' and '9999-12-31 23:59:59.999999' and {{ text }} <> 'epoch' then {{ from_quick_format(cast, tried) }} end
{%- elif cast.kind == "time" %}
case when {{ text }} < 'A' then cast({{ tried }} as time) end
{%- else %}
{{ tried }}
{%- endif %}
{% endmacro %}


{% macro respelled(cast) %}
{% set text = cast.working("text") %}
case when {{ cast.working("quick") }} is null and {{ text }} is not null
{%- for mark in cast.doubted_marks %} and not regexp_full_match({{ text }}, {{ spelling.TWO_WAY[mark] }}){% endfor %} then
{%- if cast.kind == "number" %} _plain_number({{ text }}, {{ spelling.NUMBER[cast.mark] }}, {{ cast.mark }})
{%- elif cast.kind == "moment" %} regexp_extract({{ text }}, {{ spelling.MOMENT }}, ['day', 'clock', 'zone'])
{%- else %} trim({{ text }})
{%- endif %} end
{%- endmacro %}


{% macro lenient(cast) %}
{% set column, respelled = cast.column, cast.working("respelled") %}
case when {{ respelled }} is null then null
{%- if column.type == "double" %} when isfinite(try_cast({{ respelled }} as double)) then try_cast({{ respelled }} as double)
{%- elif cast.kind == "number" %} when {% if column.round %}true{% else %}_is_exact({{ respelled }}, {{ column.scale }}){% endif %} then try_cast({{ respelled }} as {{ column.sql_type }})
{%- elif cast.kind == "boolean" %} when lower({{ respelled }}) in ('on', '1.0') then true when lower({{ respelled }}) in ('off', '0.0') then false else try_cast({{ respelled }} as boolean)
{%- elif cast.kind == "time" %} when {{ respelled }} < 'A' then _clock({{ respelled }}, {{ column.round }})
{%- else %} else _moment(case
            {% if cast.day_format %}
            when year(try_strptime({{ respelled }}.day, {{ cast.day_format }})) >= 1000 then try_strptime({{ respelled }}.day, {{ cast.day_format }})
            {% endif %}
            {% for pattern, formats in spelling.day_formats(cast.order) %}
            when regexp_full_match({{ respelled }}.day, {{ pattern }})
                then try_strptime(regexp_replace({{ respelled }}.day, '[-/., ]+', ' ', 'g'), [{{ formats }}])
            {% endfor %}
        end, {{ respelled }}.clock, {{ column.round }})
{%- endif %} end
{%- endmacro %}


{% macro value(cast) %}
{% set lenient, zone = cast.working("lenient"), cast.working("respelled") %}
{% if cast.kind != "moment" %}
coalesce({{ cast.working("quick") }}, {{ lenient }})
{%- elif cast.column.type == "date" %}
coalesce({{ cast.working("quick") }}, {{ placed(cast, lenient, none) }})
{%- else %}
{% set in_utc %}{{ lenient }} - _offset({{ zone }}.zone){% endset %}
coalesce({{ cast.working("quick") }}, case when {{ zone }}.zone = '' then {{ placed(cast, lenient, file_zone) }} else {{ placed(cast, in_utc, "UTC") }} end)
{%- endif %}
{% endmacro %}


{% macro from_quick_format(cast, tried) %}
{% if "%z" in cast.quick_format.lower() %}
cast({{ tried }} as {{ cast.column.sql_type }})
{%- else %}
{{ placed(cast, tried, "UTC" if cast.quick_format.endswith("Z") else file_zone) }}
{%- endif %}
{% endmacro %}


{# A wall-clock time in some zone, as the column's type. #}
{% macro placed(cast, moment, zone) %}
{% if cast.column.type == "date" %}
case when {{ cast.column.round }} or {{ moment }} = cast({{ moment }} as date) then cast({{ moment }} as date) end
{%- elif cast.column.type == "timestamptz" %}
timezone({{ zone }}, {{ moment }})
{%- elif zone != project_zone %}
timezone({{ project_zone }}, timezone({{ zone }}, {{ moment }}))
{%- else %}
{{ moment }}
{%- endif %}
{% endmacro %}


{# Whether a value was there, and neither a cast nor a word for NULL accounts for it. #}
{% macro is_flawed(cast) %}
case when {{ cast.working("value") }} is null then not list_contains([{{ spelling.TYPED_NULLS }}], lower(trim({{ cast.working("text") }}))) end
{%- endmacro %}
