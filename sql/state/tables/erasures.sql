-- One row per use of `warehouse erase`.
create or replace table meta.erasures (erased_at timestamp, dimension varchar, members integer, tombstone varchar);
comment on table meta.erasures is 'One row per erasure. Its tombstone holds salted hashes, by which runs keep the members out.'
