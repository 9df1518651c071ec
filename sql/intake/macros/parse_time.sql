-- Parses a 12- or 24-hour time. Digits beyond microseconds must be zeros, unless `rounds`.
create or replace temp macro _parse_time(raw, rounds) as case
    when rounds or not regexp_matches(raw, '[.,][0-9]{6}0*[1-9]') then cast(try_strptime(
        regexp_replace(
            regexp_replace(replace(raw, ',', '.'), '^([0-9]+)\.([0-9]+)\.', '\1:\2:'),
            '(\.[0-9]{6})[0-9]*|[\s\pZ]', '\1', 'g'
        ),
        ['%H:%M:%S', '%H:%M', '%H:%M:%S.%f', '%I:%M:%S%p', '%I:%M%p', '%I:%M:%S.%f%p']
    ) as time)
end
