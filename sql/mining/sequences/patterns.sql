-- One row per sequential pattern, the most frequent first.
{% import "mining/sequences/text.sql" as text %}
select
    pattern,
    {{ text.steps("pattern") }} as pattern_text,
    len(codes) as length,
    len(pattern) as steps,
    count,
    count / {{ total }} as support
from {{ decoded }}
where len(codes) >= {{ min_length }}
order by count desc, length, pattern_text, codes
