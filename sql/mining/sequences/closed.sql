-- One row per pattern that no pattern with one more item matches in as many sequences.
select *
from {{ patterns }} as patterns
anti join {{ shorter }} as longer on patterns.codes = longer.shorter and patterns.count = longer.count
