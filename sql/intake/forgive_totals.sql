-- Withdraws the flaws of rows that turned out to be totals, such as the word "Total" in a date column.
delete from {{ aside }}
where cause = 'flaw' and position in (select position from {{ aside }} where cause in ('total', 'odd total'))
