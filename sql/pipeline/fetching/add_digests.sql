-- Adds one row per new digest. Only a row that was loaded keeps the hash of its key.
insert into {{ table }} by name
select digest, case when key_text in (select {{ key_text }} from {{ loaded }}) then key_hash end as key_hash, is_rejected
from {{ new }}
