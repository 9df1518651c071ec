-- One row per input row: its features as doubles, whether all are finite, and perhaps their hash.
{% from "mining/clusters/expressions.sql" import is_usable %}
select
    {% for column in columns %}
    source.{{ column | name }}::double as x{{ loop.index }},
    {% endfor %}
    {% if hashed %}
    hash({% for column in columns %}source.{{ column | name }}::double, {% endfor %}0) as hash,
    {% endif %}
    coalesce({{ is_usable(columns | names("source")) }}, false) as usable
from {{ table }} as source
