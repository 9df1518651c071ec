-- One row per rule that meets the options on items, length, lift and redundancy.
{% macro holding(names) %}
select id from (select id, unnest(items) as member from {{ sets }}) as members where member in ({{ baskets.ids(names) }})
{%- endmacro %}
with rules as (
    select rules.*, chosen.grp, chosen.total{% if options.value %}, chosen.value{% endif %}

    from {{ rules }} as rules
    join {{ chosen }} as chosen on chosen.id = rules.itemset
)

select *
from rules
{% if redundant %}
anti join {{ redundant }} as redundant
    on redundant.is_redundant and redundant.antecedent = rules.antecedent and redundant.consequent = rules.consequent
{% endif %}
where {{ lifted or true }}
{% if options.max_antecedent %}
and antecedent in (select id from {{ sets }} where size <= {{ options.max_antecedent }})
{% endif %}
{% if options.antecedent %}
and antecedent in ({{ holding(options.antecedent) }})
{% endif %}
{% if options.not_antecedent %}
and antecedent not in ({{ holding(options.not_antecedent) }})
{% endif %}
{% if options.consequent %}
and consequent in ({{ holding(options.consequent) }})
{% endif %}
