{# Fragments that the templates in this folder share. #}

{% macro same(left, left_columns, right, right_columns=none) -%}
{% for column in left_columns %}
{% if not loop.first %} and {% endif %}{{ column | name(left) }} is not distinct from {{ (right_columns or left_columns)[loop.index0] | name(right) }}
{%- endfor %}
{%- endmacro %}

{% macro any_set(table, columns) -%}
({% for column in columns %}{% if not loop.first %} or {% endif %}{{ column | name(table) }} is not null{% endfor %})
{%- endmacro %}

{# A dimension's versions, each with the span of time in which facts join it. It outlasts a delete. #}
{% macro reaches(link) -%}
(
    select *, lead(valid_from) over (partition by {{ link.key | names }} order by valid_from) as _at
    from {{ link.table }}
)
{%- endmacro %}

{% macro in_force(version, time) -%}
{% if time %}
{% set moment %}coalesce(cast({{ time }} as timestamp), timestamp 'infinity'){% endset %}
{{ moment }} >= {{ "valid_from" | name(version) }} and coalesce({{ moment }} < {{ "_at" | name(version) }}, true)
{%- else %}
{{ "_at" | name(version) }} is null
{%- endif %}
{%- endmacro %}

{% macro equal(left, columns, right) -%}
{% for column in columns %}
{% if not loop.first %} and {% endif %}{{ column | name(left) }} = {{ column | name(right) }}
{%- endfor %}
{%- endmacro %}

{# What decides between rows of one key: `order_by`, in which NULL is least, and then the order of loads. #}
{% macro precedence(rule, row, file) -%}
{% if rule.order_by %}
{'is_set': {{ rule.order_by | name(row) }} is not null, 'value': {{ rule.order_by | name(row) }}, 'rank': {{ "_rank" | name(file) }}}
{%- else %}
{{ "_rank" | name(file) }}
{%- endif %}
{%- endmacro %}
