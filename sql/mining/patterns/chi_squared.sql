{# CTEs ending in `tested`: one row per rule of `source`, with Pearson's test of independence. #}
contingency as (
    select
        *,
        antecedent_count - count as only_antecedent,
        consequent_count - count as only_consequent,
        baskets - antecedent_count - consequent_count + count as neither,
        (count * baskets - antecedent_count * consequent_count) / nullif(sqrt(
            cast(antecedent_count * (baskets - antecedent_count) as double) * (consequent_count * (baskets - consequent_count))
        ), 0) as phi
    from {{ source }}
),

tested as (
    -- The p-value is erfc(sqrt(chi_squared / 2)), by a Chebyshev fit that is right to seven digits.
    select *, case when chi_squared = 0 then 1e0 else t * exp(
        -chi_squared / 2 - 1.26551223e0 + t * (1.00002368e0 + t * (0.37409196e0 + t * (0.09678418e0 + t * (-0.18628806e0
        + t * (0.27886807e0 + t * (-1.13520398e0 + t * (1.48851587e0 + t * (-0.82215223e0 + t * 0.17087277e0))))))))
    ) end as p_value
    from (select *, baskets * phi * phi as chi_squared, 1 / (1 + abs(phi) * sqrt(baskets / 8e0)) as t from contingency) as scaled
)
