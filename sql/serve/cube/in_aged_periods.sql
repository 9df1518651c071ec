{# Whether a row of an aggregate is of a period whose detail is gone. #}
coalesce(({{ period | names }}) in (
    select {{ period.values() | names("calendar") }}
    from core.dim_date as calendar
    where calendar.date < {{ horizon }}{% if days %} and calendar.date in ({{ days }}){% endif %}

), false)
