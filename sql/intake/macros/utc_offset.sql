-- How far a zone such as Z, +02 or -05:30 is ahead of UTC.
create or replace temp macro _utc_offset(zone) as to_minutes(case
    when zone[1] in ('+', '-') then
        cast(zone[1] || '1' as integer) * (60 * zone[2:3]::integer + coalesce(try_cast(ltrim(zone[4:], ':') as integer), 0))
    else 0
end)
