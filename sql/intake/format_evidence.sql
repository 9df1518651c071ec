-- One row per field, by index, and shape of its values: a few values of that shape, and how many there are.
with fields as (
{{ fields }}
),

cells as (
    select
        unnest(range({{ positions | length }})) as field,
        unnest([{% for position in positions %}f{{ position }}{% if not loop.last %}, {% endif %}{% endfor %}]) as value
    from fields
)

select
    field,
    [
        min(value),
        max(value),
        min(value) filter (where regexp_full_match(value, {{ "|".join(formats.UNAMBIGUOUS_DATE.values()) }}))
    ] as examples,
    count(*) as count
from cells
where value is not null
group by field, translate(value, '123456789', '000000000')
qualify row_number() over (partition by field order by count(*) desc, min(value)) <= {{ max_shapes }}
order by field, count desc, examples
