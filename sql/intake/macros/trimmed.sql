-- Text without space at its ends, with plain spaces and composed accents; NULL if nothing is left.
create or replace temp macro _trimmed(written) as case
    when written >= '!' and not suffix(written, ' ') and not suffix(written, chr(9))
        and strlen(written) = length(written) then written
    when written is not null
        then nullif(nfc_normalize(regexp_replace(replace(written, chr(160), ' '), '^[\s\pZ]+|[\s\pZ]+$', '', 'g')), '')
end
