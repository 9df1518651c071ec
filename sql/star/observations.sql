-- One row per sighting of a member: its attributes, and from when they hold.
{% from "star/macros.sql" import any_set %}
with sightings as (
    {% for input in inputs %}
    {% if not loop.first %}union all{% endif %}

    select
        {{ columns | names("_input") }},
        {% if dimension.effective %}
        coalesce(cast({{ dimension.effective | name("_input") }} as timestamp), {{ beginning }}) as _at,
        {% elif dimension.history %}
        file.dated as _at,
        {% else %}
        coalesce(cast(file.file_date as timestamp), {{ beginning }}) as _at,
        {% endif %}
        {% if dimension.history or dimension.effective or dimension.on_conflict != "stop" %}
        file.extract as _extract,
        {% else %}
        -- Undated files have only their order to go by.
        case when file.file_date is not null then file.extract end as _extract,
        {% endif %}
        file._rank,
        _input._file,
        {'file': file._rank, 'time': cast({{ input.day and input.day | name("_input") }} as timestamp), 'row': _input._row} as _order
    from ({{ input.rows }}) as _input
    join ({{ input.files }}) as file on file._file = _input._file
    where {{ any_set("_input", dimension.key) }}
    {% endfor %}
)

select *
from sightings
{% if several_files %}
-- A file that was overwritten has the last word on the dates it repeats.
qualify _rank = max(_rank) over (partition by {{ dimension.key | names }}, _at, _extract)
{% endif %}
