-- One row per row that repeats an earlier one of its file, or shares its key with one that differs.
with shared as (
    select hash(_file, {{ key | names }}) as _digest
    from {{ rows }}
    group by all
    having count(*) > 1
),

suspects as (
    select {{ row }} as position, _file, row({{ key | names }}) as key, row({{ columns | names }}) as content,
        concat_ws(', ', {{ key | names }}) as shown
    from {{ rows }}
    where hash(_file, {{ key | names }}) in (select _digest from shared)
        and {{ row }} not in (select position from {{ aside }})
),

compared as (
    select
        position, _file, shown,
        row_number() over (partition by _file, content order by position) > 1 as is_repeat,
        count(*) over (partition by _file, content) < count(*) over (partition by _file, key) as conflicts
    from suspects
)

select position, _file, case when conflicts then 'conflict' else 'repeat' end, {{ ", ".join(key) }}, shown
from compared
where is_repeat or conflicts
