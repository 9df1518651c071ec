-- One row per rule that reaches min_support and min_confidence.
with recursive
{% include "serve/macros/search.sql" %},

_confidence as materialized (
    select case
        when not coalesce(cast(min_confidence as double) between 0 and 1, false)
            then error('min_confidence runs from 0 to 1.')
        else cast(cast(min_confidence as varchar) as decimal(25, 24))
    end as _min_confidence
),

-- Items move to the consequent one at a time, in order of rank. Each move can only lower the confidence,
-- so a rule below min_confidence is not extended. _found counts the rules with shorter consequents.
_candidate_rules as (
    select
        _ranks as _antecedent_ranks,
        cast([] as integer[]) as _consequent_ranks,
        _count,
        _count as _antecedent_count,
        -(select count(*) from _itemsets) as _found
    from _itemsets
    union all
    select *
    from (
        select
            _itemsets._ranks,
            list_append(_consequent_ranks, _antecedent_ranks[_position]),
            _move._count,
            _itemsets._count,
            (select any_value(_found) + count(*) from _candidate_rules)
        from (select _antecedent_ranks, _consequent_ranks, _count, unnest(range(1, len(_antecedent_ranks) + 1)) as _position from _candidate_rules where len(_antecedent_ranks) > 1) as _move
        join _itemsets on _itemsets._ranks = list_concat(_antecedent_ranks[1:_position - 1], _antecedent_ranks[_position + 1:])
        where _antecedent_ranks[_position] > coalesce(_consequent_ranks[-1], 0)
            and _move._count >= (select _min_confidence from _confidence) * _itemsets._count
        limit (select greatest(0, {{ max_rules }} + 1 - any_value(_found) - count(*)) from _candidate_rules)
    )
),

_rules as materialized (
    select _antecedent_ranks, _consequent_ranks, _count, _antecedent_count from _candidate_rules where len(_consequent_ranks) > 0
)

select
    _antecedent._items as antecedent,
    _consequent._items as consequent,
    _rules._count as count,
    _rules._count / _baskets as support,
    _rules._count / _antecedent_count as confidence,
    cast(_rules._count as double) * _baskets / (cast(_antecedent_count as double) * _consequent._count) as lift,
    array_to_string(_antecedent._items, ', ') as antecedent_text,
    array_to_string(_consequent._items, ', ') as consequent_text
from _rules
join _itemsets as _antecedent on _antecedent._ranks = _antecedent_ranks
join _itemsets as _consequent on _consequent._ranks = _consequent_ranks
cross join _threshold
where (select case when count(*) > {{ max_rules }} then error({{ too_many_rules }}) else true end from _rules)
order by lift desc, confidence desc, count desc, antecedent, consequent
