-- One row per load of a file. Its rows hold its file_id as _file.
create or replace table meta.files (
    file_id integer,
    source varchar,
    path varchar,
    file_date date,
    size bigint,
    sha256 varchar,
    run_id integer,
    loaded_at timestamp,
    status varchar,
    rows_read bigint,
    rows_loaded bigint,
    rows_collapsed bigint,
    rows_rejected bigint,
    missing_columns varchar[],
    position integer,
    arrival integer,
    modified_ns bigint,
    replaced_by integer
)
