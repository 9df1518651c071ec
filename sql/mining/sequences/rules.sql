-- One row per rule. Its lift compares its confidence with that of a consequent placed by chance, under the same gaps.
{% import "mining/sequences/text.sql" as text %}
{% macro all_of(tables) %}{% for table in tables %}{% if not loop.first %} union all {% endif %}select * from {{ table }}{% endfor %}{% endmacro %}
with lengths as (
    select length, count(*) as sequences
    from (select count(*) as length from {{ events }} group by sequence)
    group by length
),

rates as (
    select trie.codes, counts.events / (select count(*) from {{ events }}) as rate
    from ({{ all_of(rates) }}) as counts
    join {{ trie }} as trie on trie.id = counts.pattern
),

-- How many sequences would lack the consequent if each event held it at its rate, against how many do lack it.
spreads as (
    select
        codes,
        rate,
        list_sum(list(sequences * pow(1 - rate, length) order by length)) as would_lack,
        {{ total }} - consequent_count as do_lack,
        sum(sequences * length * length) / sum(sequences * length) as typical_length
    from rates
    join (select distinct consequent_codes as codes, consequent_count from {{ rules }}) using (codes)
    cross join lengths
    group by codes, rate, consequent_count
),

chances as (
    select
        codes,
        rate,
        least(2, greatest(0.1, 1 + ln(
            ln(({{ total }} + 1) / (do_lack + 0.5)) / ln(({{ total }} + 1) / (would_lack + 0.5))
        ) / ln(typical_length))) as exponent
    from spreads
),

expected as (
    select
        rules.codes,
        -- In fixed point, so that the order of the rows changes no digit.
        sum(cast(openings.sequences * (1 - pow(1 - rate, pow(open_events, exponent))) as decimal(38, 18)))::double as count
    from {{ rules }} as rules
    join {{ trie }} as trie on trie.codes = rules.antecedent_codes
    join ({{ all_of(openings) }}) as openings on openings.pattern = trie.id
    join chances on chances.codes = rules.consequent_codes
    group by rules.codes
)

select
    antecedent,
    consequent,
    {{ text.steps("antecedent") }} as antecedent_text,
    array_to_string(consequent, ', ') as consequent_text,
    rules.count,
    rules.count / {{ total }} as support,
    rules.count / antecedent_count as confidence,
    rules.count / expected.count as lift,
    expected.count / antecedent_count as expected_confidence,
    consequent_count / {{ total }} as consequent_support
from {{ rules }} as rules
join expected using (codes)
{% if min_lift %}
where lift >= {{ min_lift }}
{% endif %}
order by lift desc, rules.count desc, antecedent_text, consequent_text, codes
