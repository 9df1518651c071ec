-- One row per pattern of several steps that is confident as a rule: after the earlier steps comes the last.
select
    patterns.codes,
    antecedents.codes as antecedent_codes,
    consequents.codes as consequent_codes,
    patterns.pattern[:-2] as antecedent,
    patterns.pattern[-1] as consequent,
    patterns.count,
    antecedents.count as antecedent_count,
    consequents.count as consequent_count
from {{ decoded }} as patterns
join {{ patterns }} as antecedents on antecedents.codes = patterns.codes[:patterns.last_start - 1]
join {{ patterns }} as consequents on consequents.codes = patterns.codes[patterns.last_start:]
where {{ is_confident }}
