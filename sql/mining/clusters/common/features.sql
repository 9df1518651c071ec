-- One row per input row: its features as doubles, {% if with_hash %}their hash, {% endif %}and whether all are finite.
{% from "mining/clusters/common/expressions.sql" import is_usable %}
select
    {% for column in columns %}
    source.{{ column | name }}::double as x{{ loop.index }},
    {% endfor %}
    {% if with_hash %}
    hash({% for column in columns %}source.{{ column | name }}::double, {% endfor %}0) as hash,
    {% endif %}
    coalesce({{ is_usable(columns | names("source")) }}, false) as is_usable
from {{ table }} as source
