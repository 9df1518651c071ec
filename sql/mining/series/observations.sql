-- One row per input row that has a time, with its period as a whole number of steps.
select
    {% for key in keys %}
    {{ key | name }} as {{ ("key_" ~ loop.index0) | name }},
    {% endfor %}
    {% for regressor in regressors %}
    {{ regressor | name }} as {{ ("regressor_" ~ loop.index0) | name }},
    {% endfor %}
    {{ time }} as observed_at,
    {{ step }} as step,
    {{ value }} as value
from {{ source }}
where {{ time }} is not null
