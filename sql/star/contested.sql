-- One row per key or day that more than one file holds, with the rank of the file that wins it.
with entrants as (
    select {{ slot | names }}, _file from {{ candidates }}
    {% for rivals in holders %}
    union all
    select {{ slot | names }}, _file
    from {{ rivals }} as rival
    semi join {{ candidates }} as candidate
        on {% for column in slot %}{% if not loop.first %} and {% endif %}{{ column | name("rival") }} = {{ column | name("candidate") }}{% endfor %}

    where rival._file in (select _file from {{ files }})
    {% endfor %}
)

select {{ slot | names("entrant") }}, max(file._rank) as _rank
from entrants as entrant
join {{ files }} as file on file._file = entrant._file
group by {{ slot | names("entrant") }}
having min(file._rank) < max(file._rank)
