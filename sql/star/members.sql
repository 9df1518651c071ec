-- One row per row of the dimension. A version that was there before keeps its surrogate key.
{% from "star/macros.sql" import same %}
{% set identity = key + ["valid_from"] if history else key %}
with members as not materialized (
    select *, false as is_inferred
    from {{ versions }}
    union all by name
    -- Facts may still refer to a member that no file describes.
    select
        {{ key | names("before") }},
        {% if history %}{{ beginning }} as valid_from, true as is_current,{% endif %}

        true as is_inferred
    from {{ before }} as before
    anti join {{ versions }} as version on {{ same("before", key, "version") }}
    where before.valid_from = {{ beginning }}
),

-- Only the keys are sorted, since attributes make a sort slow.
numbered as (
    select
        {{ identity | names("member") }},
        cast(coalesce(
            before._row,
            (select coalesce(max(_row), 0) from {{ before }})
                + row_number() over (partition by before._row is null order by {{ identity | names("member") }})
        ) as integer) as _row
    from members as member
    left join {{ before }} as before
        on {{ same("member", identity, "before") }}{% if not history %} and before.valid_from = {{ beginning }}{% endif %}

)

select numbered._row as {{ surrogate | name }}, member.*
from members as member
join numbered on {{ same("member", identity, "numbered") }}
union all by name
select
    0 as {{ surrogate | name }},
    {% if history %}{{ beginning }} as valid_from, true as is_current,{% endif %}

    false as is_inferred
