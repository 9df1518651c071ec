-- One row per pattern of several steps, read as a rule: after the earlier steps comes the last.
{% import "mining/sequences/text.sql" as text %}
with rules as (
    select
        whole.codes,
        whole.pattern[:-2] as antecedent,
        whole.pattern[-1] as consequent,
        whole.count,
        {{ total }} as total,
        earlier.count as antecedent_count,
        later.count as consequent_count
    from {{ decoded }} as whole
    join {{ patterns }} as earlier on earlier.codes = whole.codes[:whole.last_start - 1]
    join {{ patterns }} as later on later.codes = whole.codes[whole.last_start:]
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
where {{ confident }} and {{ lifted }}
order by lift desc, count desc, antecedent_text, consequent_text, codes
