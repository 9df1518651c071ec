-- One row per rule whose reverse is not a more confident rule. Equally confident ones both stay.
select rules.*
from {{ rules }} as rules
anti join {{ rules }} as reverse
    on reverse.antecedent = rules.consequent
    and reverse.consequent = rules.antecedent
    and reverse.count * rules.antecedent_count > rules.count * reverse.antecedent_count
