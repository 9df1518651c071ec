-- One row per row of a file that was set aside.
create table meta.rejects (
    source varchar,
    file varchar,
    line bigint,
    column_name varchar,
    value varchar,
    reason varchar,
    file_id integer
)
