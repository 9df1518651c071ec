-- Expressions that the searches for anomalies share.

{# How far `hits` of `trials` lies from `chance`, in standard deviations: the signed root of the binomial deviance. #}
{% macro surprise() -%}
sign(hits - trials * chance) * sqrt(greatest(0, 2 * (
            case when hits > 0 then hits * ln(hits / (trials * chance)) else 0 end
            + case when trials > hits then (trials - hits) * ln((trials - hits) / (trials * (1 - chance))) else 0 end
        )))
{%- endmacro %}

{# The spread of all rows' surprise, where that is wider than chance alone would make it. #}
{% macro spread() -%}
greatest(1, 1.4826 * median(abs(surprise)) over ())
{%- endmacro %}

{% macro amount(value) -%}
format('{:,.6g}', cast(round({{ value | name }}, 1) as double))
{%- endmacro %}
