-- A number as SQL writes it, without currency, grouping or brackets; NULL if it does not match the pattern.
create or replace temp macro _plain_number(written, pattern, mark) as case
    when regexp_full_match(written, pattern) and contains(written, '(') = contains(written, ')') then
        case when regexp_matches(written, '^[^0-9]*[-−(]|[-−][^0-9]*$') then '-' else '' end
        || replace(regexp_replace(written, '^[^0-9' || mark || ']+|[^0-9]+$|[^-+0-9eE' || mark || ']', '', 'g'), mark, '.')
end
