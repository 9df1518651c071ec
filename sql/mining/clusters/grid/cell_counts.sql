-- One row per cell that holds rows.
{% from "mining/clusters/grid/expressions.sql" import cell %}
with row_cells as (
    select {{ cell(axes, size) }} as cell
    from {{ table }} as source
)

select cell, count(*) as count
from row_cells
group by cell
having cell >= 0
order by cell
