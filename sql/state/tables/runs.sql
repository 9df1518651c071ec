-- One row per run that published. Times are in UTC.
create table meta.runs (
    run_id integer,
    started_at timestamp,
    finished_at timestamp,
    status varchar,
    files_read integer,
    rows_loaded bigint,
    rows_rejected bigint,
    lodestar_version varchar
)
