-- Fills a column's NULLs with the value for each row's file, and flags those rows.
update {{ rows }} as unfilled
set {{ name | name }} = fill_values.value, {{ (name ~ "_filled") | name }} = true
from (
{{ fill_values }}
) as fill_values(file, value)
where unfilled._file = fill_values.file and {{ name | name("unfilled") }} is null and fill_values.value is not null
