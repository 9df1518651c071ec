-- One row per pair of files, one of them new, where most of a day's rows in one are in the other too.
with printed as (
    {% for table in tables %}
    {% if not loop.first %}union all{% endif %}

    select _file, cast({{ day }} as date) as day, hash({{ columns | names }}) as print
    from {{ table }}
    where {% if overwritten %}_file not in ({{ overwritten }}) and {% endif %}
        ({% if span %}{{ day }} >= {{ span[0] }} and {{ day }} < {{ span[1] }} + 1 or {% endif %}{% if undated %}{{ day }} is null{% else %}false{% endif %})
    {% endfor %}
),

-- Only a day that several files hold needs a closer look.
sizes as (
    select _file, day, count(*) as size
    from printed
    group by _file, day
    qualify count(*) over (partition by day) > 1
),

prints as (
    select _file, day, print, count(*) as times
    from printed
    semi join sizes on sizes.day is not distinct from printed.day
    group by all
),

-- A row is compared with the first file that has it, so that the work is linear in the files.
shared as (
    select _file, min(_file) over (partition by day, print) as first, day, times, arg_min(times, _file) over (partition by day, print) as first_times
    from prints
)

select shared._file, shared.first, sum(least(times, first_times)) as repeated
from shared
join sizes as own on own._file = shared._file and own.day is not distinct from shared.day
join sizes as other on other._file = shared.first and other.day is not distinct from shared.day
where shared._file <> shared.first and (shared._file in ({{ new }}) or shared.first in ({{ new }}))
group by shared._file, shared.first, shared.day, own.size, other.size
having repeated > 1 and repeated * 2 > least(own.size, other.size)
order by repeated desc, shared._file
