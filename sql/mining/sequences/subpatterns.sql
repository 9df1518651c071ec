-- One row per pattern and way to drop one item from it. Under a maximum gap, no step may vanish from the middle.
with item_indexes as (
    select *, generate_subscripts(codes, 1) as item_index
    from {{ patterns }}
    where len(codes) > 1
)

select
    * exclude (item_index),
    case
        when codes[item_index] % 2 = 0 and codes[item_index + 1] % 2 = 1
            then codes[:item_index - 1] || [codes[item_index + 1] - 1] || codes[item_index + 2:]
        else codes[:item_index - 1] || codes[item_index + 1:]
    end as subpattern
from item_indexes
{% if contiguous %}
where item_index in (1, len(codes)) or codes[item_index] % 2 = 1 or codes[item_index + 1] % 2 = 1
{% endif %}
