{# A dimension: the described members, those that only the facts name, and the unknown member. #}
{% macro members(name, described) %}
with known as (
    {% if is_incremental() %}
    select * exclude ({{ name }}_key) from {{ this }} where {{ name }}_key > 0
    {% else %}
    select *, false as is_inferred from ({{ described }})
    {% endif %}
),

added as (
    {% if not is_incremental() %}from known union all by name{% endif %}
    select distinct {{ name }}_id, true as is_inferred
    from {{ ref('lines') }} anti join known using ({{ name }}_id)
)

{% if is_incremental() %}
select (select max({{ name }}_key) from {{ this }}) + row_number() over (order by {{ name }}_id) as {{ name }}_key, *
from (from added union all by name from known where false)
{% else %}
select cast(row_number() over (order by is_inferred, {{ name }}_id) as integer) as {{ name }}_key, * from added
union all by name
select 0 as {{ name }}_key, false as is_inferred
{% endif %}
{% endmacro %}
