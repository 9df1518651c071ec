-- x on a scale from 0 at low to 1 at high, or 0 if those are equal.
(x::double - low) / coalesce(nullif(high::double - low, 0), 'infinity'::double) + 0
