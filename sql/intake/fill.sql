-- Fills a column's gaps with the value for each row's file, and flags those rows.
update {{ rows }} as gaps
set {{ name | name }} = fillers.value, {{ (name ~ "_filled") | name }} = true
from (
{{ fillers }}
) as fillers(file, value)
where gaps._file = fillers.file and {{ name | name("gaps") }} is null and fillers.value is not null
