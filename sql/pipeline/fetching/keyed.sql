-- One row per distinct row of a fetch: its digest, whether it was rejected, and if not its key.
with numbered as (
    select {{ digest }} as digest, row_number() over () as line
    from ({{ file }})
),

fetched as (
    select digest, {% if rejected_lines %}bool_or(line in ({{ rejected_lines }})){% else %}false{% endif %} as is_rejected
    from numbered
    group by digest
),

typed(digest, key_hash, key_text) as (
    select distinct on ({{ digest }}) {{ digest }}, {{ key_hash }}, {{ key_text }}
    from {{ typed }}
)

select fetched.digest, fetched.is_rejected, typed.key_hash, typed.key_text
from fetched
left join typed on typed.digest = fetched.digest and not fetched.is_rejected
