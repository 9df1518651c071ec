-- One row per row whose key or day a later file holds.
{% for contest in contests %}
{% if not loop.first %}union{% endif %}

select entrant._row
from {{ rows }} as entrant
join {{ contest.table }} as contest
    on {% for column in contest.slot %}{% if not loop.first %} and {% endif %}{{ column | name("entrant") }} = {{ column | name("contest") }}{% endfor %}

join {{ files }} as file on file._file = entrant._file
where file._rank < contest._rank
{% endfor %}
