-- Fills the label of each group of a report into the rows of the group, where they leave its column empty.
update {{ stored }}
set f{{ column }} = groups.label
from (
    values
        {% for label in labels if label.column == column %}
        ({{ label.text }}, {{ label.first_position }}, {{ label.last_position }}){% if not loop.last %},{% endif %}

        {% endfor %}
) as groups(label, first_position, last_position)
where f{{ column }} is null and _position between first_position and last_position
