-- Expressions that the anomaly queries share.

{# The binomial deviance residual of `successes` in `trials` at `probability`: approximately a z-score. #}
{% macro deviance_residual() -%}
sign(successes - trials * probability) * sqrt(greatest(0, 2 * (
            case when successes > 0 then successes * ln(successes / (trials * probability)) else 0 end
            + case
                when trials > successes
                    then (trials - successes) * ln((trials - successes) / (trials * (1 - probability)))
                else 0
            end
        )))
{%- endmacro %}

{# Corrects for overdispersion: the robust standard deviation of the residuals, but at least 1. #}
{% macro dispersion() -%}
greatest(1, 1.4826 * median(abs(deviance_residual)) over ())
{%- endmacro %}

{% macro formatted(value) -%}
format('{:,.6g}', cast(round({{ value | name }}, 1) as double))
{%- endmacro %}
