-- The CTEs of both mining macros. They end in _itemsets: one row per frequent itemset.
{# Every name starts with an underscore, since a macro's parameters replace any column named like them.
   There is no if(), which DuckDB 1.x cannot read back, and no lambda, which makes the 2.0 shell print a warning. #}
_lines as materialized (
    select columns([basket]) as _basket, columns([item]) as _item
    from query_table(source)
),

-- By way of text, a double becomes the decimal that was typed.
_threshold as materialized (
    select
        count(distinct _basket) as _baskets,
        case
            when not coalesce(cast(min_support as double) > 0 and cast(min_support as double) <= 1, false)
                then error('min_support is a share of the baskets: above 0, and at most 1.')
            when typeof(any_value(_item)) like '%]'
                then error('The item column holds lists. Give one row per item: see unnest.')
            else greatest(1, cast(ceil(
                cast(cast(min_support as varchar) as decimal(25, 24)) * count(distinct _basket)
            ) as bigint))
        end as _least
    from _lines
),

_held as materialized (
    select distinct _basket, _item
    from _lines
    where _basket is not null and _item is not null
),

-- Rare items come first, which keeps the bitmaps short.
_singles as materialized (
    select _item, count(*) as _count, cast(row_number() over (order by count(*), _item) as integer) as _rank
    from _held
    group by _item
    having count(*) >= (select _least from _threshold)
),

_contents as materialized (
    select list_sort(list(_rank)) as _ranks
    from _held
    join _singles using (_item)
    group by _basket
    having count(*) > 1
),

-- What is plainly too much is refused before any pair is counted.
_affordable as materialized (
    select _ranks
    from _contents
    where (
        select case
            when _pair_count > {{ max_pairs }} then error({{ too_many_pairs }})
            when _pair_count > {{ max_varied_pairs }} and (select count(*) from _singles) > {{ many_items }}
                then error({{ too_many_varied_pairs }})
            when (select _least from _threshold) = 1 and _longest > log2({{ max_itemsets + 1 }})
                then error(format({{ too_many_itemsets }}, {{ max_itemsets }}))
            else true
        end
        from (
            select sum(len(_ranks) * (len(_ranks) - 1) // 2) as _pair_count, max(len(_ranks)) as _longest
            from _contents
        )
    )
),

-- Each item of each basket, with the items that follow it there. An item numbers its own baskets from 0.
_tails as materialized (
    select _first, _later, row_number() over (partition by _first) - 1 as _place
    from (
        select _ranks[_at] as _first, _ranks[_at + 1:] as _later
        from (select _ranks, unnest(range(1, len(_ranks))) as _at from _affordable)
    )
),

_pairs as materialized (
    select _first, _second, count(*) as _count
    from (select _first, unnest(_later) as _second from _tails)
    group by _first, _second
    having count(*) >= (select _least from _threshold)
),

-- Each itemset takes a bit for each basket of its rarest item, so on large tables fewer fit.
_room as materialized (
    select
        cast(least({{ max_itemsets }}, {{ max_bytes * 8 }} / avg(_singles._count)) as bigint) as _most,
        count(*) + (select count(*) from _singles) as _found,
        format({{ too_many_itemsets }}, _most) as _refusal
    from _pairs
    join _singles on _rank = _first
),

_fitting as materialized (
    select _first, _second, _count
    from _pairs
    where (select case when _found > _most then error(_refusal) else true end from _room)
),

_words as (
    select _first, _second, _place // 64 as _word, bit_or(cast(1 as ubigint) << cast(_place % 64 as ubigint)) as _bits
    from (select _first, _place, unnest(_later) as _second from _tails)
    semi join _fitting using (_first, _second)
    group by all
),

_slots as (
    select _first, _second, unnest(range((_singles._count + 63) // 64)) as _word
    from _fitting
    join _singles on _rank = _first
),

_bitmaps as (
    select
        _first,
        _second,
        cast(string_agg(cast(cast(coalesce(_bits, 0) as bit) as varchar), '' order by _word) as bit) as _bits
    from _slots
    left join _words using (_first, _second, _word)
    group by _first, _second
),

-- Eclat: two itemsets that differ only in their last item make a longer one. _found counts the shorter ones.
_grown as (
    select
        [_first] as _prefix,
        _second as _last,
        [_one._item, _other._item] as _items,
        _bits,
        bit_count(_bits) as _count,
        (select count(*) from _singles) as _found
    from _bitmaps
    join _singles as _one on _one._rank = _first
    join _singles as _other on _other._rank = _second
    union all
    select *
    from (
        select
            list_append(_one._prefix, _one._last),
            _other._last,
            list_append(_one._items, _other._items[-1]),
            _one._bits & _other._bits,
            bit_count(_one._bits & _other._bits),
            (select any_value(_found) + count(*) from _grown)
        from _grown as _one
        join _grown as _other on _one._prefix = _other._prefix and _one._last < _other._last
        where bit_count(_one._bits & _other._bits) >= (select _least from _threshold)
        limit (select greatest(0, (select _most from _room) + 1 - any_value(_found) - count(*)) from _grown)
    )
),

_listed as materialized (
    select [_rank] as _ranks, [_item] as _items, _count from _singles
    union all
    select list_append(_prefix, _last), list_sort(_items), _count from _grown
),

-- The search stops one itemset past the limit.
_itemsets as materialized (
    select _ranks, _items, _count
    from _listed
    where (select case when (select count(*) from _listed) > _most then error(_refusal) else true end from _room)
)
