-- One row per input row, encoded as numbers. Ordering by content makes the folds independent of the input's order.
select
    row_id,
    cast(coalesce(cast(label = {{ positive }} as integer), -1) as tinyint) as class,
    {% for feature in features %}
    {{ feature }} as {{ ("feature_" ~ loop.index0) | name }}{% if not loop.last %},{% endif +%}
    {% endfor %}
from {{ rows }}
order by hash({{ used }}), class, hash({{ stored }})
