-- How many deviations x lies above the mean, or 0 if the deviation is 0.
(x::double - mean) / coalesce(nullif(deviation::double, 0), 'infinity'::double) + 0
