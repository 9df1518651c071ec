-- One row per column that a model learned from: its categories, or else how it is scaled.
select * replace (cast(categories as varchar[]) as categories)
from (
    values
    {% for each in encodings %}
        (
            {{ loop.index0 }}, {{ each.column }}, {{ each.sql_type }},
            {% if each.categories is none %}null{% else %}[{{ each.categories }}]{% endif %},
            {{ each.center | float }}, {{ each.spread | float }}, {{ each.flags_missing }}
        ){% if not loop.last %},{% endif +%}
    {% endfor %}
) as encodings (position, column_name, sql_type, categories, center, spread, flags_missing)
