-- One row per item to add to a basket, best first: by rules, or else by pairs, or else the best sellers.
{% macro groups(table) %}{% for column in by %}{{ column | name(table) }}, {% endfor %}{% endmacro %}
{% set partition = by | names if by else 1 %}
with _given as (
    select unnest(cast(items as varchar[])) as _text
),

-- The basket by the names that the model uses, whether it was given by names, keys or labels.
_basket as (
    select _text as _name from _given where _text is not null
    union
    select cast(popularity.item as varchar)
    from {{ popularity }} as popularity
    where popularity.item_key in (select _text from _given) or popularity.item_label in (select _text from _given)
),

_rules as materialized (
    select rules.*
    from {{ rules }} as rules
    where rules.lift > 1 and cast(rules.antecedent[1] as varchar) in (select _name from _basket)
),

_candidates as (
    select
        {{ groups("rules") }}unnest(rules.consequent) as item, rules.confidence, rules.lift, rules.support,
        rules.antecedent_text as because, rules.rule_id, 1 as _tier, rules.confidence as _score
    from _rules as rules
    where list_has_all((select list(_name) from _basket), cast(rules.antecedent as varchar[]))
    union all
    select
        {{ groups("pairs") }}pairs.other_item, pairs.confidence, pairs.lift, pairs.support,
        cast(pairs.item as varchar), null, 2, pairs.support * (1 - 1 / pairs.lift)
    from {{ pairs }} as pairs
    where cast(pairs.item as varchar) in (select _name from _basket)
    union all
    select {{ groups("popularity") }}popularity.item, null, null, popularity.support, null, null, 3, popularity.support
    from {{ popularity }} as popularity
    where popularity.sales_rank <= {{ limit }} + len(items)
),

_best as (
    select *
    from _candidates
    where cast(item as varchar) not in (select _name from _basket)
    qualify _tier = min(_tier) over (partition by {{ partition }})
        and row_number() over (partition by {{ partition }}, item order by _tier, _score desc, lift desc, rule_id, because) = 1
)

select * exclude (_tier, _score), ['rule', 'bought together', 'best seller'][_tier] as basis
from _best
qualify _tier = 1 or row_number() over (partition by {{ partition }} order by _score desc, item) <= {{ limit }}
order by {% if by %}{{ by | names }}, {% endif %}_score desc, lift desc, item
