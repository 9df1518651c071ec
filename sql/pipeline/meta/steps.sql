-- One row per step of the project: what it was last built from. The last four columns hold JSON.
create table meta.steps (
    name varchar,
    kind varchar,
    unit varchar,
    changed_in_run integer,
    stale_because varchar,
    declaration varchar,
    inputs varchar,
    outputs varchar,
    memory varchar
)
