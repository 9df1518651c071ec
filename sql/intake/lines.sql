-- One row per item of a line: the line's number among those that are not blank, any step within it, and the item.
with lines as (
    select row_number() over () as number, line, {{ file_id }} as _file
    from read_csv(
        [{{ paths }}],
        auto_detect = false, hive_partitioning = false, compression = {{ "gzip" if shape.gzipped else "none" }},
        delim = chr(31) || chr(31) || chr(31), quote = '', escape = '',  -- so that a line is one field
        header = false, skip = {{ shape.lines_above }}, columns = {'line': 'varchar'}
    )
    where regexp_matches(line, {{ "^\\s*[^\\s#%@]" if shape.kind == "sequences" else "\\S" }})
),
{% if shape.kind == "sequences" %}

steps as (
    select number, _file, string_split_regex(regexp_replace(line, '(^|\s)-2\s*$', ''), '(^|\s)-1(\s|$)') as steps
    from lines
),

items as (
    select number, _file, generate_subscripts(steps, 1) as position, unnest(steps) as step
    from steps
)

select number as f0, position as f1, unnest(regexp_extract_all(step, '\S+')) as f2, _file
from items
{% else %}

items as (
    select
        number,
        _file,
        unnest(case
            when contains(line, '"') then regexp_extract_all(line, {{ '\\s*"(?:[^"]|"")*"|[^\\x{%x}]+' % delimiter_code }})
            else string_split(line, {{ shape.delimiter }})
        end) as written
    from lines
),

trimmed as (
    select number, _file, case when written < '!' or suffix(written, ' ') then trim(written) else written end as item
    from items
)

select
    number as f0,
    case when item like '"%"' then replace(item[2:-2], '""', '"') else item end as f1,
    _file
from trimmed
where item <> ''
{% endif %}
