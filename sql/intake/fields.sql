-- One row per row of data in the files, with its fields as they are written.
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
from read_csv(
    [{{ paths }}],
    auto_detect = false, hive_partitioning = false, compression = {{ "gzip" if structure.gzipped else "none" }},
    delim = {{ structure.delimiter }}, quote = {{ structure.quote }}, escape = {{ structure.escape }},
    {% if is_clean_copy %}
    new_line = '\r\n',
    {% endif %}
    header = false, skip = {{ structure.lines_above + structure.has_header }},
    buffer_size = 4194304,  -- small, so that a file of a few megabytes is shared among threads
    columns = {{ dict.fromkeys(fields | map(attribute="text"), "varchar") }}
)
where case
    {% if structure.has_header and fields | length > 1 %}
    {% if not structure.names[0][:1].isdigit() %}
    when f0 >= '0' and f0 < ':' then true  -- a quick test: it starts with a digit, so it is data
    {% endif %}
    when contains(coalesce(f0, ''), {{ structure.names[0] }}) and
        [{% for field in fields %}trim(coalesce({{ field }}, ''), {{ padding }}){% if not loop.last %}, {% endif %}{% endfor %}]
        = [{{ structure.names }}] then false  -- a repeated header
    {% endif %}
    when f0 >= '-.' then true  -- a quick test: blank and dashed rows sort before this
    else trim(concat({{ fields }}), {{ blank }}) <> ''
end
{% endif %}
