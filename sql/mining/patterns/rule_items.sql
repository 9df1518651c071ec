-- One row per rule and item on either side of it.
with rules as (
    {{ rules }}
)

select rule_id, 'antecedent' as side, unnest(antecedent) as item from rules
union all
select rule_id, 'consequent' as side, unnest(consequent) as item from rules
order by rule_id, side, item
