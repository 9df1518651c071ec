-- One row per pattern of several steps, read as a rule: after the earlier steps comes the last.
{% import "mining/sequences/text.sql" as text %}
with rules as (
    select
        patterns.codes,
        patterns.pattern[:-2] as antecedent,
        patterns.pattern[-1] as consequent,
        patterns.count,
        {{ total }} as total,
        antecedents.count as antecedent_count,
        consequents.count as consequent_count
    from {{ decoded }} as patterns
    join {{ patterns }} as antecedents on antecedents.codes = patterns.codes[:patterns.last_start - 1]
    join {{ patterns }} as consequents on consequents.codes = patterns.codes[patterns.last_start:]
)

select
    antecedent,
    consequent,
    {{ text.steps("antecedent") }} as antecedent_text,
    array_to_string(consequent, ', ') as consequent_text,
    count,
    count / total as support,
    count / antecedent_count as confidence,
    count * total / (antecedent_count * consequent_count) as lift
from rules
{% for condition in conditions %}
{% if loop.first %}where{% else %}    and{% endif %} {{ condition }}
{% endfor %}
order by lift desc, count desc, antecedent_text, consequent_text, codes
