-- One row per item of a changed basket as it is now (weight 1), and as it was counted before (weight -1).
with encoded as (
    select changes.basket, items.id as item, changes.was_counted
    from {{ changes }} as changes
    join {{ items }} as items on items.item = changes.item
)

select basket, item, 1 as weight from encoded
union all
select -basket, item, -1 as weight from encoded where was_counted
