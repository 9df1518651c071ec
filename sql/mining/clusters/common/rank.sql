{# A value's percentile rank. The last term makes it NULL or NaN where the value is not finite. #}
(case
    when {{ value }} <= {{ first[0] }} then {{ first[1] }}
    {% for start, rank, stop, slope in pieces %}
    when {{ value }} < {{ stop }} then {{ rank }} + ({{ value }} - {{ start }}) * {{ slope }}
    {% endfor %}
    else {{ last[1] }}
end + 0 * {{ value }})
