-- One row per rule, with its measures. Most are worked out after the sort, which keeps its rows narrow.
with scored as (
    select
        rules.*,
        cast(count as double) / antecedent_count as confidence,
        cast(count * total as double) / (antecedent_count * consequent_count) as lift,
        cast(count * total - antecedent_count * consequent_count as double) / (total * total) as leverage,
        lhs.items as left_items,
        rhs.items as right_items,
        lhs.text as left_text,
        rhs.text as right_text,
        lhs.place * {{ side_count }} + rhs.place as rule_id
    from {{ rules }} as rules
    join {{ sides }} as lhs on lhs.id = rules.antecedent
    join {{ sides }} as rhs on rhs.id = rules.consequent
),

ranked as (
    select
        scored.*
        {% if options.top %}
        , row_number() over (partition by scored.grp order by {{ rank_by }} desc, count desc, rule_id) as place
        {% endif %}
        {% for column in options.by %}
        , groups.by_{{ loop.index }}
        {% endfor %}
    from scored
    {% if options.by %}
    join {{ baskets.layout.groups }} as groups on groups.grp = scored.grp
    {% endif %}
),

sorted as (
    select *
    from ranked
    {% if options.top %}
    where place <= {{ options.top }}
    {% endif %}
    order by {% if options.by %}grp, {% endif %}{{ rank_by }} desc, count desc, rule_id
),

{% with source = "sorted" | name %}{% include "mining/patterns/tested.sql" %}{% endwith %},

cells as (
    select
        *,
        cast(total as double) as n,
        cast(count as double) as ac,
        cast(antecedent_count as double) as a,
        cast(consequent_count as double) as c,
        cast(antecedent_count - count as double) as only_a,
        cast(consequent_count - count as double) as only_c,
        cast(total - antecedent_count - consequent_count + count as double) as neither
    from tested
),

measured as (
    select
        *,
        ac / n as support,
        a / n as antecedent_support,
        c / n as consequent_support,
        a * c / n as expected_count,
        case
            when c = n then null
            when only_a = 0 then cast('Infinity' as double)
            else a * (n - c) / (n * only_a)
        end as conviction,
        ac / (n - neither) as jaccard,
        ac / sqrt(a * c) as cosine,
        (ac / a + ac / c) / 2 as kulczynski,
        abs(a - c) / (n - neither) as imbalance_ratio,
        greatest(0e0, (
            ac * ln(lift)
            + case when only_a > 0 then only_a * ln(only_a * n / (a * (n - c))) else 0e0 end
            + case when only_c > 0 then only_c * ln(only_c * n / ((n - a) * c)) else 0e0 end
            + case when neither > 0 then neither * ln(neither * n / ((n - a) * (n - c))) else 0e0 end
        ) / (n * ln(2e0))) as mutual_information
    from cells
)

select
    {% for column in options.by %}
    by_{{ loop.index }} as {{ column | name }},
    {% endfor %}
    left_items as antecedent,
    right_items as consequent,
    {{ measures | names }},
    left_text as antecedent_text,
    {%+ if options.is_negative %}'not ' || {% endif %}right_text as consequent_text,
    rule_id
from measured
