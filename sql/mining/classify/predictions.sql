-- One row per input row, with the prediction of a model that did not see it.
select
    {% for column in columns %}
    input.{{ ("column_" ~ loop.index0) | name }} as {{ column | name }},
    {% endfor %}
    case predicted.is_positive when true then {{ positive }} when false then {{ negative }} end as {{ added.prediction }},
    predicted.probability as {{ added.probability }},
    predicted.fold as {{ added.fold }}
from {{ rows }} as input
join {{ predictions }} as predicted on input.row_id = predicted.row_id
{% if unlabelled %}
where input.label is null
order by predicted.probability desc, input.row_id
{% else %}
order by input.row_id
{% endif %}
