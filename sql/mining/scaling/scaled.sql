-- One row per input row, with its scaled values.
{% from "mining/scaling/arithmetic.sql" import packed, scaled %}
{% set joined %}
from {{ rows }} as source
{% if keys %}
left join (select *, row_number() over () - 1 as number from {{ fitted }}) as fitted
    on true{% for key in keys %} and source.{{ by[loop.index0] | name }} is not distinct from fitted.{{ key }}{% endfor %}

{% endif %}
{% endset %}
{% if udf %}
select
    * exclude ({{ vector }}),
    {% for name in added %}
    {{ vector }}.x{{ loop.index }} as {{ name }},
    {% endfor %}
from (
    select
        source.*,
        {{ udf }}(
            {{ packed(columns | names("source")) }},
            {% if keys %}fitted.number{% else %}0{% endif %}

        ) as {{ vector }}
    {{ joined }}
)
{% else %}
select
    source.*,
    {% for column in columns %}
    {% set place = loop.index %}
    {% if keys %}
    {% set center %}fitted.{{ ("mean" if zscore else "low") | name }}[{{ place }}]{% endset %}
    {% set spread %}{% if zscore %}fitted.deviation[{{ place }}]{% else %}(fitted.high[{{ place }}] - {{ center }}){% endif %}{% endset %}
    {% else %}
    {% set center, spread = overall[place - 1] %}
    {% endif %}
    {{ scaled(column | name("source"), center, spread, start, width) }} as {{ added[place - 1] }},
    {% endfor %}
{{ joined }}
{% endif %}
