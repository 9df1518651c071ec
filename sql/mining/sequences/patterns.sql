-- One row per sequential pattern, the most frequent first.
{% import "mining/sequences/text.sql" as text %}
select
    pattern,
    {{ text.steps("pattern") }} as pattern_text,
    len(codes) as size,
    len(pattern) as steps,
    count,
    count / {{ total }} as support
from {{ decoded }}
{% if min_size > 1 %}
where len(codes) >= {{ min_size }}
{% endif %}
order by count desc, size, pattern_text, codes
