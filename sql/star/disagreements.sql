-- One row per pair of loads where the last to hold some key has other values for it than an earlier one.
with claims as (
    select
        row({{ key }}) as key,
        claim._file,
        file._rank,
        any_value(concat_ws(', ', {{ shown }})) as shown,
        sum(distinct hash({{ columns | names("claim") }})) as checksum
    from ({{ rows }}) as claim
    join {{ ranks }} as file on file._file = claim._file
    group by 1, 2, 3
),

compared as (
    select
        arg_max(_file, _rank) over (partition by key) as winner,
        arg_max(checksum, _rank) over (partition by key) as winning_checksum,
        *
    from claims
)

select winner, _file as loser, min(shown) as example
from compared
where checksum <> winning_checksum and winner in ({{ suspects }}) and _file in ({{ suspects }})
group by winner, loser
order by all
