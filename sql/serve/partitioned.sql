-- Writes one row per row of a fact, in a folder for each year, month or day. Rows with no date go under 0.
copy (
    select
        {{ columns }},
        date_key // 10000 as {{ by[0] }}
        {% if by[1:] %}, date_key // 100 % 100 as {{ by[1] }}{% endif %}
        {% if by[2:] %}, date_key % 100 as {{ by[2] }}{% endif %}

    from {{ fact }}
) to {{ folder }} (format parquet, partition_by ({{ by }}))
