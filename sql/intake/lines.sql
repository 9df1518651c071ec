-- One row per item of a line: the line's number among those that are not blank, any step within it, and the item.
with lines as (
    select row_number() over () as number, line, {{ file_id }} as _file
    from read_csv(
        [{{ paths }}],
        auto_detect = false, hive_partitioning = false, compression = {{ "gzip" if structure.gzipped else "none" }},
        delim = chr(31) || chr(31) || chr(31), quote = '', escape = '',  -- so that a line is one field
        header = false, skip = {{ structure.lines_above }}, columns = {'line': 'varchar'}
    )
    where regexp_matches(line, {{ "^\\s*[^\\s#%@]" if structure.kind == "sequences" else "\\S" }})
),
{% if structure.kind == "sequences" %}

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
            else string_split(line, {{ structure.delimiter }})
        end) as raw
    from lines
),

trimmed_items as (
    select number, _file, case when raw < '!' or suffix(raw, ' ') then trim(raw) else raw end as item
    from items
)

select
    number as f0,
    case when item like '"%"' then replace(item[2:-2], '""', '"') else item end as f1,
    _file
from trimmed_items
where item <> ''
{% endif %}
