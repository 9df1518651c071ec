-- One row per row of data in the files, with its fields as they are written.
{% import "intake/looks.sql" as looks with context %}
{% set is_strict = structure.may_end_empty %}
{% set extra_fields = range(structure.extra_fields if is_strict else 0) %}
{% if structure.is_sheet %}
select replace(columns('^f[0-9]+$'), {{ line_break }}, chr(10)), {{ file_id }} as _file
{% else %}
select {{ fields }}, {{ file_id }} as _file
{% endif %}
{% if structure.kind == "parquet" %}
from read_parquet([{{ paths }}], hive_partitioning = false) as file({{ fields }})
{% elif pointers %}
from (
    select file_index, {% for pointer in pointers %}json ->> {{ pointer }} as {{ fields[loop.index0] }}, {% endfor %}

    from read_ndjson_objects([{{ paths }}], compression = {{ "gzip" if structure.gzipped else "uncompressed" }}, hive_partitioning = false)
)
{% elif structure.kind == "jsonl" %}
from read_json(
    [{{ paths }}],
    format = 'newline_delimited', compression = {{ "gzip" if structure.gzipped else "uncompressed" }},
    hive_partitioning = false, columns = {{ dict.fromkeys(structure.names, "varchar") }}
) as file({{ fields }})
{% else %}
{% set csv %}
read_csv(
    [{{ paths }}],
    auto_detect = false, hive_partitioning = false, compression = {{ "gzip" if structure.gzipped else "none" }},
    delim = {{ structure.delimiter }}, quote = {{ structure.quote }}, escape = {{ structure.escape }},
    {% if is_clean_copy %}
    new_line = '\r\n',
    {% endif %}
    {% if is_strict %}
    nullstr = chr(1),  -- so that a surplus field is an error even if it is empty
    {% endif %}
    header = false, skip = {{ structure.lines_above + structure.header_rows }},
    buffer_size = 4194304,  -- small, so that a file of a few megabytes is shared among threads
    columns = {
        {%- for field in fields %}{{ field.text }}: 'varchar'{% if not loop.last %}, {% endif %}{% endfor %}
        {%- for number in extra_fields %}, 'extra{{ number }}': 'varchar'{% endfor -%}
    }
)
{%- endset %}
{% if is_strict %}
from (select nullif(columns('^(f|extra)[0-9]+$'), ''), file_index from {{ csv }})
{% else %}
from {{ csv }}
{% endif %}
where case
    {% for number in extra_fields %}
    when extra{{ number }} is not null then error('A row has a field too many.')
    {% endfor %}
    {% if structure.has_header and fields | length > 1 %}
    when {% if not structure.names[0][:1].isdigit() %}(f0 is null or f0 >= ':' or f0 < '0') and {% endif %}
        contains(coalesce(f0, ''), {{ structure.names[0] }}) and
        [{% for field in fields %}trim(coalesce({{ field }}, ''), {{ padding }}){% if not loop.last %}, {% endif %}{% endfor %}]
        = [{{ structure.names }}] then false  -- a repeated header
    {% endif %}
    -- A quick test comes first: blank and dashed rows sort before '-.'.
    when (f0 is null or f0 < '-.') and trim(concat({{ fields }}), {{ blank }}) = '' then false
    {% if shape and not is_clean_copy %}
    {% if shape.columns("date", "number") %}
    when {{ looks.may_be_header() }} then error('This file may hold several tables.')
    {% endif %}
    {% for at in shape.columns("text", "empty") if structure.delimiter == "\t" and structure.quote %}
    when contains({{ fields[at] }}, chr(9)) then error('A quote may have run on past its field.')
    {% endfor %}
    {% endif %}
    {% if shape and may_hold_totals and shape.columns("number") %}
    when {{ looks.may_be_total() }} then error({{ may_hold_totals }})
    {% endif %}
    else true
end
{% endif %}
