-- One row per rule whose positive association is significant, by Fisher's exact test, among all that were searched.
{% macro log_probability(count) -%}
lgamma(a + 1) + lgamma(c + 1) + lgamma(n - a + 1) + lgamma(n - c + 1) - lgamma(n + 1)
- lgamma({{ count }} + 1) - lgamma(a - {{ count }} + 1) - lgamma(c - {{ count }} + 1) - lgamma(n - a - c + {{ count }} + 1)
{%- endmacro %}
with contingency as (
    select distinct
        rules.count as k,
        least(rules.antecedent_count, rules.consequent_count) as a,
        greatest(rules.antecedent_count, rules.consequent_count) as c,
        rules.baskets as n
    from {{ rules }} as rules
    where rules.count * rules.baskets > rules.antecedent_count * rules.consequent_count
),

-- The hypergeometric probability of a count falls ever faster from one count to the next, so a few terms of the tail
-- give its sum: until the first ratio has cut them by e^30, or for eight standard deviations.
tails as (
    select
        *,
        ({{ log_probability("k" | name) | nested(8) }}) as log_first,
        cast(least(
            a - k,
            ceil(30 / -ln(greatest(1e-9, least(0.999999, (a - k) / (k + 1) * (c - k) / (n - a - c + k + 1))))),
            ceil(20 + 8 * sqrt(a / n * c))
        ) as bigint) as more_terms
    from contingency
),

p_values as (
    select k, a, c, n, min(log_first) + ln(sum(exp(
        {{ log_probability("higher" | name) }}
        - log_first
    ))) as log_p
    from (
        select *, unnest(generate_series(k, k + more_terms)) as higher
        from tails
        where log_first <= ln({{ options.significance }})
    ) as terms
    group by k, a, c, n
),

-- A rule's share of the level is 1 in `tests`, which depends on its size.
weighted as (
    select
        rules.*,
        exp(-sizes.log_tests) as share,
        exp(least(100, log_p + sizes.log_tests)) as p_bonferroni
    from {{ rules }} as rules
    join p_values
        on k = rules.count and n = rules.baskets
        and a = least(rules.antecedent_count, rules.consequent_count)
        and c = greatest(rules.antecedent_count, rules.consequent_count)
    join {{ itemsets }} as itemsets on itemsets.id = rules.itemset
    join (
        values {% for row in log_tests %}({{ row }}){% if not loop.last %}, {% endif %}{% endfor %}
    ) as sizes (size, log_tests) on sizes.size = itemsets.size{% if options.is_negative %} + 1{% endif %}
),

ranked as (
    select
        *,
        sum(share) over (order by p_bonferroni) - sum(share) over (partition by p_bonferroni) as share_before,
        count(*) over (order by p_bonferroni) as max_rank
    from weighted
),

adjusted as (
    select
        *,
        {% if options.correction == "holm" %}
        max(p_bonferroni * (1 - share_before)) over (order by p_bonferroni)
        {% elif options.correction == "fdr" %}
        min(p_bonferroni / max_rank) over (order by p_bonferroni desc)
        {% else %}
        p_bonferroni
        {% endif %}
        as p_adjusted
    from ranked
)

select {{ columns }}, grp, baskets, p_adjusted{% if options.value %}, value{% endif %}
from adjusted
where p_adjusted <= {{ options.significance }}
