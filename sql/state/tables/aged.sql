-- What is remembered of detail that `retain` has deleted.
create table if not exists meta.aged_days (
    source varchar,
    file_id integer,
    day date,
    row_count bigint,
    checksum hugeint,
    figures_checksum hugeint,  -- of the columns that no erasure empties
    checksum_columns varchar[],
    figures_checksum_columns varchar[],
    horizon date
);
comment on table meta.aged_days is 'One row per load and day whose detail is gone, with a checksum of those rows.';

create table if not exists meta.aged_keys (source varchar, key_hash ubigint);
comment on table meta.aged_keys is 'One row per deleted row whose key does not hold its date, with a hash of that key.'
