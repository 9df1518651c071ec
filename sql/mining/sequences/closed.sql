-- One row per pattern that is closed: no pattern with one more item has the same count.
select *
from {{ patterns }} as patterns
anti join {{ subpatterns }} as longer on patterns.codes = longer.subpattern and patterns.count = longer.count
