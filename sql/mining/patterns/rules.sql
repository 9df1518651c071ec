-- One row per rule, with its measures.
{# Those that cannot rank rules are computed after the sort, which keeps its rows narrow. #}
with measured as (
    select
        count / baskets as support,
        count / antecedent_count as confidence,
        count * baskets / (antecedent_count * consequent_count) as lift,
        (count * baskets - antecedent_count * consequent_count) / (baskets * baskets) as leverage,
        a.items as antecedent_items, a.text as antecedent_text, c.items as consequent_items, c.text as consequent_text,
        a.number * {{ side_count }} + c.number as rule_id,  -- the rules have {{ side_count }} different sides
        {% for column in options.by %}
        groups.by_{{ loop.index }},
        {% endfor %}
        rules.*
    from {{ rules }} as rules
    join {{ sides }} as a on a.id = rules.antecedent
    join {{ sides }} as c on c.id = rules.consequent
    {% if options.by %}
    join {{ baskets.layout.groups }} as groups on groups.grp = rules.grp
    {% endif %}
    {% if options.top %}
    qualify row_number() over (partition by rules.grp order by {{ rank_by }} desc, count desc, rule_id) <= {{ options.top }}
    {% endif %}
    order by {% if options.by %}rules.grp, {% endif %}{{ rank_by }} desc, count desc, rule_id
),

contingency as (
    select
        *,
        antecedent_count - count as only_antecedent,
        consequent_count - count as only_consequent,
        baskets - antecedent_count - consequent_count + count as neither,
        (count * baskets - antecedent_count * consequent_count) / nullif(sqrt(
            cast(antecedent_count * (baskets - antecedent_count) as double) * (consequent_count * (baskets - consequent_count))
        ), 0) as phi
    from measured
),

tested as (
    -- The p-value is erfc(sqrt(chi_squared / 2)), by a Chebyshev fit that is right to seven digits.
    select *, case when chi_squared = 0 then 1e0 else t * exp(
        -chi_squared / 2 - 1.26551223e0 + t * (1.00002368e0 + t * (0.37409196e0 + t * (0.09678418e0 + t * (-0.18628806e0
        + t * (0.27886807e0 + t * (-1.13520398e0 + t * (1.48851587e0 + t * (-0.82215223e0 + t * 0.17087277e0))))))))
    ) end as p_value
    from (select *, baskets * phi * phi as chi_squared, 1 / (1 + abs(phi) * sqrt(baskets / 8e0)) as t from contingency) as scaled
)

select
    {% for column in options.by %}
    by_{{ loop.index }} as {{ column | name }},
    {% endfor %}
    antecedent_items as antecedent, consequent_items as consequent, count, support, confidence, lift,
    antecedent_count / baskets as antecedent_support, consequent_count / baskets as consequent_support,
    antecedent_count * consequent_count / baskets as expected_count, leverage,
    case
        when consequent_count = baskets then null
        when only_antecedent = 0 then cast('Infinity' as double)
        else antecedent_count * (baskets - consequent_count) / (baskets * only_antecedent)
    end as conviction,
    count / (baskets - neither) as jaccard,
    count / sqrt(antecedent_count * consequent_count) as cosine,
    (confidence + count / consequent_count) / 2 as kulczynski,
    abs(antecedent_count - consequent_count) / (baskets - neither) as imbalance_ratio,
    phi, chi_squared, p_value,
    greatest(0e0, (count * ln(lift)
        + case when only_antecedent > 0 then only_antecedent * ln(only_antecedent * baskets / (antecedent_count * (baskets - consequent_count))) else 0e0 end
        + case when only_consequent > 0 then only_consequent * ln(only_consequent * baskets / ((baskets - antecedent_count) * consequent_count)) else 0e0 end
        + case when neither > 0 then neither * ln(neither * baskets / ((baskets - antecedent_count) * (baskets - consequent_count))) else 0e0 end
    ) / (baskets * ln(2e0))) as mutual_information,
    {% if options.significance %}
    p_adjusted,
    {% endif %}
    {% if options.validate_ %}
    holdout_count, holdout_confidence, holdout_lift,
    {% endif %}
    {% if options.value %}
    value,
    {% endif %}
    antecedent_text, {% if options.is_negative %}'not ' || consequent_text as {% endif %}consequent_text, rule_id
from tested
