-- The timestamp of a day and a clock, either of which may be NULL for being wrong. No clock is midnight.
create or replace temp macro _moment(day, clock, rounds) as
    cast(day as date) + case when clock = '' then time '00:00' else _clock(clock, rounds) end
