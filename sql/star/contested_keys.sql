-- One row per key that a new row shares with another, with the load that wins it.
{% from "star/macros.sql" import equal, precedence %}
with entrants as (
    select {{ rule.unique_in_file | names }}, _file from {{ candidates }}
    {% for rivals in holders %}
    union all
    select {{ rule.unique_in_file | names }}, _file
    from {{ rivals }} as rival
    semi join {{ candidates }} as candidate on {{ equal("rival", rule.key, "candidate") }}
    {% endfor %}
)

select
    {{ rule.key | names("entrant") }},
    max({{ precedence(rule, "entrant", "file") }}) as _rank,
    arg_max(entrant._file, {{ precedence(rule, "entrant", "file") }}) as _file
from entrants as entrant
join {{ files }} as file on file._file = entrant._file
group by {{ rule.key | names("entrant") }}
having count(*) > 1
