-- One row per row whose key or time a later load holds.
{% from "star/macros.sql" import equal, precedence %}
with beaten as (
    {% if keys %}
    select entrant._row, entrant._file as loser, contest._file as winner
    from {{ rows }} as entrant
    join {{ keys }} as contest on {{ equal("entrant", rule.key, "contest") }}
    join {{ files }} as file on file._file = entrant._file
    where {{ precedence(rule, "entrant", "file") }} < contest._rank
    {% endif %}
    {% if keys and days %}union all{% endif %}

    {% if days %}
    {% set time = rule.replaced_time | name("entrant") %}
    select entrant._row, entrant._file as loser, contest._file as winner
    from {{ rows }} as entrant
    join {{ days }} as contest on contest.day = cast({{ time }} as date)
    join {{ files }} as file on file._file = entrant._file
    where file._rank < contest._rank and (contest.is_whole or {{ time }} between contest.first and contest.last)
    {% endif %}
)

select _row, loser, max(winner) as winner
from beaten
group by _row, loser
