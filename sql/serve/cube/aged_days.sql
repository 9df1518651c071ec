-- One row per day whose detail is gone and that some filters let through. A time is taken at the end of its day.
select "day()"
from (
    select *{% if shifts %} replace ({% for column, value in shifts.items() %}{{ value }} as {{ column | name }}, {% endfor %}){% endif %}

    from (
        select
            {% for column, attribute in calendar.items() %}
            {{ attribute | name("calendar") }} as {{ column | name }},
            {% endfor %}
            calendar.date{% if has_clock %} + interval 1 day - interval 1 microsecond{% endif %} as {{ time | name }},
            calendar.date as "day()"
        from core.dim_date as calendar
        where calendar.date >= {{ aged.first }} and calendar.date < {{ aged.horizon }}
    )
)
{% for condition in conditions %}
{% if loop.first %}where{% else %}    and{% endif %} {{ condition }}
{% endfor %}
