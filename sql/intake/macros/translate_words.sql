-- Replaces each word that is a key of the map.
create or replace temp macro _translate_words(raw, words) as
    array_to_string([coalesce(words[part], part) for part in regexp_extract_all(raw, '\pL+|\PL+')], '')
