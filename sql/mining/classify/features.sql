-- One row per input row, encoded as numbers. Ordering by content makes the folds independent of the input's order.
select
    row_id,
    cast(coalesce(cast(label = {{ positive }} as integer), -1) as tinyint) as class,
    {% if fold_key %}
    if({{ fold_key }} is null, -1, dense_rank() over (order by {{ fold_key }})) as fold_key,
    {% else %}
    -1 as fold_key,
    {% endif %}
    {% for number in numbers %}
    {{ number }} as {{ ("number_" ~ loop.index0) | name }}{% if not loop.last %},{% endif +%}
    {% endfor %}
from {{ rows }}
order by hash({{ used }}), class, hash({{ stored }})
