-- One row: how many distinct rows a transform's snapshots hold that its latest does not.
select count(*)
from (
    select * exclude (_file) from {{ table }}
    except
    select * exclude (_file) from {{ table }} where _file = (select min(_file) from {{ table }})
)
