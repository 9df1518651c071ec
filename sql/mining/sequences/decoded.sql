-- One row per pattern, with its codes turned back into steps of items, and where its last step begins.
with all_items as (
    select list(name order by id) as names from {{ items }}
),

with_step_starts as (
    select
        codes,
        count,
        list_select(all_items.names, list_transform(codes, lambda code: code // 2)) as names,
        list_filter(generate_series(1, len(codes)), lambda item_index: codes[item_index] % 2 = 0) as starts
    from {{ patterns }}, all_items
)

select
    codes,
    count,
    starts[-1] as last_start,
    case
        when len(starts) = len(codes) then list_transform(names, lambda name: [name])
        else list_transform(starts, lambda start, step: list_sort(names[start:coalesce(starts[step + 1] - 1, -1)]))
    end as pattern
from with_step_starts
