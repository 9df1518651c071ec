-- One row per item that the basket lacks and a rule suggests, with its most confident rule, best first.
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
        rules.rule_id
    from {{ rules }} as rules
    where list_contains(items, rules.antecedent[1]) and list_has_all(items, rules.antecedent)
)

select *
from matching
where not list_contains(items, item)
qualify row_number() over (partition by {{ (by + ["item"]) | names }} order by confidence desc, lift desc, rule_id) = 1
order by {% if by %}{{ by | names }}, {% endif %}confidence desc, lift desc, item
