-- The number of long baskets that contain both `a` and `b`.
{% for word in words %}
{% if not loop.first %}+ {% endif %}cast(bit_count(a.word_{{ word }} & b.word_{{ word }}) as integer)
{% endfor %}
