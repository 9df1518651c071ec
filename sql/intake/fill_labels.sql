-- Fills the label of each row's innermost group of a report into the row, where it leaves that column empty.
update {{ stored }}
set f{{ column }} = labelled.label
from (
    select _position as position, arg_max(label, first_position) as label
    from {{ stored }}
    join (
        values
            {% for label in labels if label.column == column %}
            ({{ label.text }}, {{ label.first_position }}, {{ label.last_position }}){% if not loop.last %},{% endif %}

            {% endfor %}
    ) as groups(label, first_position, last_position) on _position between first_position and last_position
    group by _position
) as labelled
where f{{ column }} is null and _position = labelled.position
