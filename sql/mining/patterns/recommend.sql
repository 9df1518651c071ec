-- One row per item that is not in the basket and that a rule suggests, with its most confident rule, best first.
with matching as (
    select
        {% for column in by %}
        rules.{{ column | name }},
        {% endfor %}
        unnest(rules.consequent) as item,
        rules.confidence,
        rules.lift,
        rules.support,
        rules.antecedent_text as because,
        rules.rule_id,
        rules.antecedent
    from {{ rules }} as rules
    where list_contains(items, rules.antecedent[1])
)

-- The whole antecedent is compared last, since that is slow.
select * exclude (antecedent)
from matching
where case when not list_contains(items, item) then list_has_all(items, antecedent) end
qualify row_number() over (partition by {{ (by + ["item"]) | names }} order by confidence desc, lift desc, rule_id) = 1
order by {% if by %}{{ by | names }}, {% endif %}confidence desc, lift desc, item
