-- One row per value to pivot on, as text, in the order of the values.
select {% for column in columns %}{% if not loop.first %}, {% endif %}cast({{ column | name("cell") }} as varchar){% endfor %}

from {{ rows }} as cell
where "grouping()" & {{ 2 ** (columns | length) - 1 }} = 0
group by {{ columns | names("cell") }}
order by {{ order }}
limit {{ limit }}
