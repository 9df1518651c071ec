-- How far a zone such as Z, +02, -05:30 or GMT-7 is ahead of UTC.
create or replace temp macro _utc_offset(zone) as to_minutes(
    case when contains(zone, '-') then -1 else 1 end * (
        60 * coalesce(try_cast(regexp_extract(zone, '([0-9]{1,2}?)(?::?[0-9]{2})?$', 1) as integer), 0)
        + coalesce(try_cast(regexp_extract(zone, '[0-9]:?([0-9]{2})$', 1) as integer), 0)
    )
)
