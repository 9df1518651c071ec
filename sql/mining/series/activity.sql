-- One row per moment at which the input has rows, in order: a minute, say, counted in microseconds of local time.
select epoch_us(date_trunc({{ resolution }}, cast(observed_at as timestamp))) as moment, count(*) as row_count
from {{ observations }}
where value is not null
group by moment
order by moment
