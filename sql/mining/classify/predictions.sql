-- One row per input row, with its out-of-fold prediction.
select
    {% for column in columns %}
    input.{{ ("column_" ~ loop.index0) | name }} as {{ column | name }},
    {% endfor %}
    if(scores.probability >= {{ threshold }}, {{ positive }}, {{ negative }}) as {{ added.prediction }},
    scores.probability as {{ added.probability }},
    nullif(scores.fold, 0) as {{ added.fold }}
from {{ rows }} as input
join {{ scores }} as scores on input.row_id = scores.row_id
{% if unlabelled %}
where input.label is null
order by scores.probability desc, input.row_id
{% else %}
order by input.row_id
{% endif %}
