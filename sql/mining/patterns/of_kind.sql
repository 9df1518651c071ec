-- One row per itemset that is closed, or maximal.
select sets.*
from {{ sets }} as sets
anti join {{ subsets }} as subsets
    on subsets.rest = sets.id{% if options.kind == "closed" %} and subsets.count = sets.count{% endif %}
