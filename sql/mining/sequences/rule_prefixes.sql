-- One row per side of a rule, or prefix of one. A pattern of one item has that item's id.
with sides as (
    select codes, bool_or(is_antecedent) as is_antecedent, bool_or(not is_antecedent) as is_consequent
    from (
        select antecedent_codes as codes, true as is_antecedent from {{ rules }}
        union all
        select consequent_codes, false from {{ rules }}
    )
    group by codes
),

prefixes as (
    select codes, case when len(codes) = 1 then codes[1] // 2 else {{ first_id }} + row_number() over (order by codes) end as id
    from (select distinct codes[:length] as codes from (select codes, unnest(generate_series(1, len(codes))) as length from sides))
)

select
    prefixes.id,
    prefixes.codes,
    shorter.id as prefix,
    sides.is_antecedent,
    sides.is_consequent,
    prefixes.codes in (select codes[:-2] from prefixes where codes[-1] % 2 = 1) as last_step_grows
from prefixes
left join prefixes as shorter on shorter.codes = prefixes.codes[:-2]
left join sides on sides.codes = prefixes.codes
