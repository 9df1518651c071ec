-- One row per row that has a NULL in its key.
select
    {{ row_id }},
    _file,
    'no key',
    case {% for name in key %}when {{ name | name }} is null then {{ name }} {% endfor %}end,
    null
from {{ rows }}
where ({% for name in key %}{{ name | name }} is null{% if not loop.last %} or {% endif %}{% endfor %})
    and {{ row_id }} not in (select position from {{ excluded }})
