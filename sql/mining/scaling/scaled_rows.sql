-- One row per input row, with its scaled values.
{% from "mining/scaling/expressions.sql" import as_struct, scaled %}
{% set in_group %}
{% for key in keys %}source.{{ by[loop.index0] | name }} is not distinct from fitted.{{ key }}{% if not loop.last %} and {% endif %}{% endfor %}
{%- endset %}
{% if udf %}
select
    * exclude ({{ scaled_struct }}),
    {% for name in added %}
    {{ scaled_struct }}.x{{ loop.index }} as {{ name }},
    {% endfor %}
from (
    select
        source.*,
        {{ udf }}({{ as_struct(columns | names("source")) }}, {% if keys %}fitted.group_index{% else %}0{% endif %}) as {{ scaled_struct }}
    from {{ rows }} as source
    {% if keys %}
    left join (select *, row_number() over () - 1 as group_index from {{ fitted }}) as fitted
        on {{ in_group }}
    {% endif %}
)
{% else %}
select
    source.*,
    {% for column in columns %}
    {% set i = loop.index %}
    {% if keys %}
    {% set center %}fitted.{{ ("mean" if zscore else "low") | name }}[{{ i }}]{% endset %}
    {% set spread %}{% if zscore %}fitted.deviation[{{ i }}]{% else %}(fitted.high[{{ i }}] - {{ center }}){% endif %}{% endset %}
    {% else %}
    {% set center, spread = ungrouped[i - 1] %}
    {% endif %}
    {{ scaled(column | name("source"), center, spread, range_low, range_width) }} as {{ added[i - 1] }},
    {% endfor %}
from {{ rows }} as source
{% if keys %}
left join {{ fitted }} as fitted on {{ in_group }}
{% endif %}
{% endif %}
