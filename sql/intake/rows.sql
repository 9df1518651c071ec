-- One row per row of the files, typed. `_flaw` holds the column and text of its first value that cannot be cast,
-- with a NUL between them: a list would be slower for every row.
{% import "intake/casts.sql" as sql with context %}
{% include "intake/typed.sql" %}

select
    {% for name, column in output.items() %}
    {% if name in by_name %}
    {{ by_name[name].stage_column("value" if by_name[name].is_parsed else "text") }} as {{ name | name }},
    {% elif name == "_file_date" and file_date %}
    {{ file_date }} as _file_date,
    {% else %}
    {{ false if name in flags else none }}::{{ column.sql_type }} as {{ name | name }},
    {% endif %}
    {% endfor %}
    _file,
    {% if file_date and "_file_date" not in output %}
    {{ file_date }} as _file_date,
    {% endif %}
    {% if rows_before is not none %}
    row_number() over () + {{ rows_before }} as _row,
    {% endif %}
    {% if casts | selectattr("is_parsed") | list %}
    case
        {% for cast in casts if cast.is_parsed %}
        when {{ sql.is_invalid(cast) }}
            then {{ cast.name }} || chr(0) || {{ cast.stage_column("text") }}
        {% endfor %}
    end as _flaw
    {% else %}
    null::varchar as _flaw
    {% endif %}
from typed_values
