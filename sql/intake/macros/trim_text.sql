-- Trims text, replaces non-breaking spaces and normalizes to NFC; NULL if nothing is left.
-- It also takes off what keeps a spreadsheet from reading a code as a number: ="0012" and '0012.
create or replace temp macro _trim_text(raw) as case
    when (raw between '(' and '=' or raw >= '>' or raw between '!' and '''')  -- it starts with no space, = or '
        and not suffix(raw, ' ') and not suffix(raw, chr(9)) and strlen(raw) = length(raw) then raw
    when raw is not null then nullif(nfc_normalize(regexp_replace(
        regexp_replace(replace(raw, chr(160), ' '), '^[\s\pZ]+|[\s\pZ]+$', '', 'g'),
        '^="([^"]*)"$|^''(\+?[0-9][-0-9 ]{2,})$', '\1\2'
    )), '')
end
