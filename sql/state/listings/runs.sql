-- One row per run that published, the latest first.
from meta.runs
order by run_id desc
