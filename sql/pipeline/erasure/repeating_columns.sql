-- One row per text column of a source that repeats what a dimension says of each row's member:
-- in most of a sample of its rows, or anywhere within a row of an erased member.
with sample as (
    select {{ texts | names }}, concat_ws(chr(31), {{ key_sql }}) as _member, _is_erased
    from (
        (select *, false as _is_erased from {{ rows }} limit {{ sampled_rows }})
        union all
        select *, true from {{ rows }} where {{ is_theirs }}
    )
),

cells as (
    {% for column in texts %}
    {% if not loop.first %}union all{% endif %}

    select distinct {{ column }} as column_name, lower({{ column | name }}) as text, _member, _is_erased from sample
    {% endfor %}
),

known as (
    select
        concat_ws(chr(31), {{ key | names }}) as _member,
        lower(unnest([{% for column in attributes + key %}cast({{ column | name }} as varchar), {% endfor %}])) as value
    from {{ dimension }}
),

judged as (
    select
        column_name,
        _is_erased,
        bool_or(length(value) >= {{ min_length }} and (text = value or _is_erased and length(value) > {{ min_length }} + 1 and contains(text, value))) as repeats
    from cells
    join known using (_member)
    where text is not null
    group by column_name, _is_erased, text, _member
)

select column_name, avg(repeats::integer)
from judged
group by column_name
having bool_or(repeats and _is_erased) or avg(repeats::integer) >= 0.5
