-- One row: how many values a numeric column has, whether it is one-hot, and the lower edge of each bin.
select
    count(distinct {{ column }}),
    bool_and({{ column }} in (0, 1)),
    quantile_disc({{ column }}, [0e0{% for bin in range(1, bins) %}, {{ bin / bins + 1e-12 }}{% endfor %}])
from {{ rows }}
where not isnan({{ column }})
