-- One row per kind of basket number, by whether all its lines name a customer: for each part, whether some number's lines differ in it.
select has_customer, {% for part in parts %}bool_or(varies_{{ loop.index }}), {% endfor +%}
from (
    select
        count({{ customer }}) = count(*) and not regexp_full_match(min({{ customer }})::varchar, {{ anonymous }}) as has_customer,
        {% for part in parts %}
        min({{ part }}) <> max({{ part }}) as varies_{{ loop.index }},
        {% endfor %}
    from {{ rows }} as _input
    where {{ basket | name }} is not null
    group by {{ basket | name("_input") }}
)
group by has_customer
