-- Withdraws the cast errors of rows that turned out to be totals, such as the word "Total" in a date column.
delete from {{ excluded }}
where cause = 'invalid' and position in (select position from {{ excluded }} where cause in ('total', 'suspected total'))
