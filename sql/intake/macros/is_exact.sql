-- Whether a plain number has no real digit beyond `scale` decimals. What binary floats leave behind is not real.
create or replace temp macro _is_exact(plain, scale) as
    try_cast(plain as double) = 0
    or length(regexp_extract(plain, '\.([0-9]*)', 1))
        - length(regexp_extract(replace(plain, '.', ''), '(0*)([eE]|$)', 1))
        - coalesce(try_cast(regexp_extract(plain, '[eE](.*)', 1) as integer), 0) <= scale
    or (
        regexp_matches(plain, '[0-9.]{15}|[0-9]{3}[eE]-1')
        and abs(try_cast(plain as double)) < pow(10, 13 - scale)
        and abs(try_cast(plain as double) - round(try_cast(plain as double), scale))
            <= least(greatest(1e-11, abs(try_cast(plain as double)) * 1e-15), pow(10, -3 - scale))
    )
