-- Combines a date and the text of a time, or gives NULL if either is invalid. An empty time is midnight.
create or replace temp macro _to_timestamp(day, time_text, rounds) as
    cast(day as date) + case when time_text = '' then time '00:00' else _parse_time(time_text, rounds) end
