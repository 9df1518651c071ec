-- One row per pattern and way to drop one item from it. Under a maximum gap, no step may vanish from the middle.
with places as (
    select *, generate_subscripts(codes, 1) as place
    from {{ patterns }}
    where len(codes) > 1
)

select
    * exclude (place),
    case
        when codes[place] % 2 = 0 and codes[place + 1] % 2 = 1
            then codes[:place - 1] || [codes[place + 1] - 1] || codes[place + 2:]
        else codes[:place - 1] || codes[place + 1:]
    end as shorter
from places
{% if contiguous %}
where place in (1, len(codes)) or codes[place] % 2 = 1 or codes[place + 1] % 2 = 1
{% endif %}
