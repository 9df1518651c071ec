-- One row per node and kind of anomaly. Rounding makes the result repeatable: parallel sums vary in their last digits.
with findings as (
    {% for finding in findings %}
    select * from {{ finding }}
    {% if not loop.last %}
    union all by name
    {% endif %}
    {% endfor %}
)

select node, round(score, 4) as score, reason, * exclude (node, score, reason) replace (round(expected, 6) as expected)
from findings
where round(findings.score, 4) >= {{ min_score }}
