-- Trims text, replaces non-breaking spaces and normalizes to NFC; NULL if nothing is left.
create or replace temp macro _trim_text(raw) as case
    when raw >= '!' and not suffix(raw, ' ') and not suffix(raw, chr(9))
        and strlen(raw) = length(raw) then raw
    when raw is not null
        then nullif(nfc_normalize(regexp_replace(replace(raw, chr(160), ' '), '^[\s\pZ]+|[\s\pZ]+$', '', 'g')), '')
end
