-- One row per load with a row that agrees with some offending row on the columns that both have.
select distinct _file
from ({{ rows }}) as loaded
semi join (from {{ offenders }} limit {{ limit }}) as offender
    on {% for column in columns %}{% if not loop.first %} and {% endif %}
    cast({{ column | name("loaded") }} as varchar) is not distinct from cast({{ column | name("offender") }} as varchar)
    {% endfor %}
