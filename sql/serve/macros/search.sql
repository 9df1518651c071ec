-- The CTEs of both mining macros. They end in _itemsets: one row per frequent itemset.
{# Every name starts with an underscore, since a macro's parameters replace any column named like them.
   There is no if(), which DuckDB 1.x cannot read back, and no lambda, which makes the 2.0 shell print a warning. #}
_lines as materialized (
    select columns([basket]) as _basket, columns([item]) as _item
    from query_table(source)
),

-- Casting through text gives the exact decimal that was typed, rather than the nearest double.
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
        end as _min_count
    from _lines
),

_basket_items as materialized (
    select distinct _basket, _item
    from _lines
    where _basket is not null and _item is not null
),

-- Rare items rank first, which keeps the bitmaps short.
_frequent_items as materialized (
    select _item, count(*) as _count, cast(row_number() over (order by count(*), _item) as integer) as _rank
    from _basket_items
    group by _item
    having count(*) >= (select _min_count from _threshold)
),

_ranked_baskets as materialized (
    select list_sort(list(_rank)) as _ranks
    from _basket_items
    join _frequent_items using (_item)
    group by _basket
    having count(*) > 1
),

-- Fails early, before any pair is counted, if the input is clearly too large.
_checked_baskets as materialized (
    select _ranks
    from _ranked_baskets
    where (
        select case
            when _pair_count > {{ max_pairs }} then error({{ too_many_pairs }})
            when _pair_count > {{ max_varied_pairs }} and (select count(*) from _frequent_items) > {{ many_items }}
                then error({{ too_many_varied_pairs }})
            when (select _min_count from _threshold) = 1 and _longest > log2({{ max_itemsets + 1 }})
                then error(format({{ too_many_itemsets }}, {{ max_itemsets }}))
            else true
        end
        from (
            select sum(len(_ranks) * (len(_ranks) - 1) // 2) as _pair_count, max(len(_ranks)) as _longest
            from _ranked_baskets
        )
    )
),

-- Each item of each basket, with the items that follow it there. Each item numbers its own baskets from 0.
_suffixes as materialized (
    select _first, _later, row_number() over (partition by _first) - 1 as _basket_number
    from (
        select _ranks[_position] as _first, _ranks[_position + 1:] as _later
        from (select _ranks, unnest(range(1, len(_ranks))) as _position from _checked_baskets)
    )
),

_frequent_pairs as materialized (
    select _first, _second, count(*) as _count
    from (select _first, unnest(_later) as _second from _suffixes)
    group by _first, _second
    having count(*) >= (select _min_count from _threshold)
),

-- Each itemset takes a bit for each basket of its rarest item, so the limit is lower on large tables.
_limits as materialized (
    select
        cast(least({{ max_itemsets }}, {{ max_bytes * 8 }} / avg(_frequent_items._count)) as bigint) as _max_itemsets,
        count(*) + (select count(*) from _frequent_items) as _found,
        format({{ too_many_itemsets }}, _max_itemsets) as _limit_message
    from _frequent_pairs
    join _frequent_items on _rank = _first
),

_checked_pairs as materialized (
    select _first, _second, _count
    from _frequent_pairs
    where (select case when _found > _max_itemsets then error(_limit_message) else true end from _limits)
),

_bitmap_words as (
    select _first, _second, _basket_number // 64 as _word, bit_or(cast(1 as ubigint) << cast(_basket_number % 64 as ubigint)) as _bits
    from (select _first, _basket_number, unnest(_later) as _second from _suffixes)
    semi join _checked_pairs using (_first, _second)
    group by all
),

_word_positions as (
    select _first, _second, unnest(range((_frequent_items._count + 63) // 64)) as _word
    from _checked_pairs
    join _frequent_items on _rank = _first
),

_bitmaps as (
    select
        _first,
        _second,
        cast(string_agg(cast(cast(coalesce(_bits, 0) as bit) as varchar), '' order by _word) as bit) as _bits
    from _word_positions
    left join _bitmap_words using (_first, _second, _word)
    group by _first, _second
),

-- Eclat: two itemsets that differ only in their last item join into a longer one. _found counts the shorter ones.
_eclat as (
    select
        [_first] as _prefix,
        _second as _last,
        [_left._item, _right._item] as _items,
        _bits,
        bit_count(_bits) as _count,
        (select count(*) from _frequent_items) as _found
    from _bitmaps
    join _frequent_items as _left on _left._rank = _first
    join _frequent_items as _right on _right._rank = _second
    union all
    select *
    from (
        select
            list_append(_left._prefix, _left._last),
            _right._last,
            list_append(_left._items, _right._items[-1]),
            _left._bits & _right._bits,
            bit_count(_left._bits & _right._bits),
            (select any_value(_found) + count(*) from _eclat)
        from _eclat as _left
        join _eclat as _right on _left._prefix = _right._prefix and _left._last < _right._last
        where bit_count(_left._bits & _right._bits) >= (select _min_count from _threshold)
        limit (select greatest(0, (select _max_itemsets from _limits) + 1 - any_value(_found) - count(*)) from _eclat)
    )
),

_all_itemsets as materialized (
    select [_rank] as _ranks, [_item] as _items, _count from _frequent_items
    union all
    select list_append(_prefix, _last), list_sort(_items), _count from _eclat
),

-- The search stops one itemset past the limit.
_itemsets as materialized (
    select _ranks, _items, _count
    from _all_itemsets
    where (select case when (select count(*) from _all_itemsets) > _max_itemsets then error(_limit_message) else true end from _limits)
)
