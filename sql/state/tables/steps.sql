-- One row per step of the project: what it was last built from. The last four columns hold JSON.
create or replace table meta.steps (
    name varchar,
    name_parts varchar[],
    kind varchar,
    unit varchar,
    changed_in_run integer,
    stale_because varchar,
    definition varchar,
    inputs varchar,
    outputs varchar,
    state varchar
)
