-- Whether a normalized number has at most `scale` decimals, ignoring floating-point noise.
create or replace temp macro _fits_scale(literal, scale) as
    try_cast(literal as double) = 0
    or length(regexp_extract(literal, '\.([0-9]*)', 1))
        - length(regexp_extract(replace(literal, '.', ''), '(0*)([eE]|$)', 1))
        - coalesce(try_cast(regexp_extract(literal, '[eE](.*)', 1) as integer), 0) <= scale
    or (
        regexp_matches(literal, '[0-9.]{15}|[0-9]{3}[eE]-1')
        and abs(try_cast(literal as double)) < pow(10, 13 - scale)
        and abs(try_cast(literal as double) - round(try_cast(literal as double), scale))
            <= least(greatest(1e-11, abs(try_cast(literal as double)) * 1e-15), pow(10, -3 - scale))
    )
