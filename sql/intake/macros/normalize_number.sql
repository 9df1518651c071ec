-- A number as a SQL literal, without units, grouping or brackets; NULL if it does not match the pattern.
create or replace temp macro _normalize_number(raw, pattern, mark, negative) as case
    when regexp_full_match(raw, pattern) and contains(raw, '(') = contains(raw, ')') then
        case when not regexp_matches(raw, '[0-9]') then '0' when regexp_matches(raw, negative) then '-' else '' end
        || replace(
            regexp_replace(raw, '^(?:\pL[.]|[^0-9' || mark || '])+|[^0-9]+$|[^-+0-9eE' || mark || ']', '', 'g'), mark, '.'
        )
end
