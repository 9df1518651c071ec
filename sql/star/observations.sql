-- One row per observation of a member: its attributes, and from when they hold.
{% from "star/macros.sql" import any_set %}
{% for input in inputs %}
{% if not loop.first %}union all{% endif %}

select
    {{ columns | names("_input") }},
    {% if dimension.effective %}
    coalesce(cast({{ dimension.effective | name("_input") }} as timestamp), {{ beginning }}) as _at,
    {% else %}
    file.dated as _at,
    {% endif %}
    file.extract as _extract,
    file._rank,
    _input._file,
    {'file': file._rank, 'time': cast({{ input.day and input.day | name("_input") }} as timestamp), 'row': _input._row} as _order
from ({{ input.rows }}) as _input
join {{ ranks }} as file on file._file = _input._file
where {{ any_set("_input", dimension.key) }}
{% endfor %}
