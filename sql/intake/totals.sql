-- One row per totals row. A last row that is labelled but does not add up, or the reverse, is a suspected total.
with labelled_rows as (
    select
        {{ row_id }} as position,
        _file,
        _total as is_labelled,
        [{% for name in numbers %}{{ name | name }}::double, {% endfor %}null] as numeric_values,
        {% for name in numbers %}
        case when _total is not true then {{ name | name }}::double end as number_{{ loop.index }},
        {% endfor %}
        {% if others %}coalesce({% for name in others %}{{ name | name }}::varchar, {% endfor %}null) is null{% else %}false{% endif %} as has_only_numbers,
        _flaw is not null{% for name in numbers + others %} or {{ name | name }} is null{% endfor %} as has_nulls,
        count(*) filter (where _total) over (
            partition by _file order by {{ row_id }} rows between unbounded preceding and 1 preceding
        ) as section
    from {{ rows }} as scanned
    where _file in (
        select _file from {{ rows }} group by _file
        having bool_or(_total) or arg_max_null(_total, {{ row_id }}) is not null
    )
),

running_sums as (
    select
        position, _file, is_labelled, has_only_numbers, has_nulls,
        position = max(position) over (partition by _file) as is_last,
        count(*) over in_file as rows_above,
        false
        {% for name in numbers %}
        {% set number %}numeric_values[{{ loop.index }}]{% endset %}
        or {{ number }} <> 0 and least(
            abs({{ number }} - sum(number_{{ loop.index }}) over in_file),
            abs({{ number }} - sum(number_{{ loop.index }}) over in_section)
        ) <= 0.005 + abs({{ number }}) * 1e-9
        {% endfor %}
        as adds_up,
        list_count(numeric_values) > 0 as has_numbers
    from labelled_rows
    window
        in_file as (partition by _file order by position rows between unbounded preceding and 1 preceding),
        in_section as (partition by _file, section order by position rows between unbounded preceding and 1 preceding)
),

classified as (
    select position, _file, case
        when is_labelled and adds_up and (is_last or has_nulls) then 'total'
        {% if numbers %}
        when is_labelled and is_last and has_nulls and not has_numbers then 'total'
        {% endif %}
        when is_labelled and is_last and has_nulls then 'suspected total'
        when not is_labelled and is_last and has_only_numbers and adds_up and rows_above > 1 then 'suspected total'
    end as cause
    from running_sums
)

select position, _file, cause, null, null
from classified
where cause is not null
