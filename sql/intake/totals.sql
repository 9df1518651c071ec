-- One row per row of totals. One that is last and labelled but does not add up, or the reverse, is odd.
with marked as (
    select
        {{ row }} as position,
        _file,
        _total as is_labelled,
        [{% for name in numbers %}{{ name | name }}::double, {% endfor %}null] as figures,
        {% for name in numbers %}
        case when _total is not true then {{ name | name }}::double end as figure_{{ loop.index }},
        {% endfor %}
        {% if others %}coalesce({% for name in others %}{{ name | name }}::varchar, {% endfor %}null) is null{% else %}false{% endif %} as is_bare,
        _flaw is not null{% for name in numbers + others %} or {{ name | name }} is null{% endfor %} as has_gaps,
        count(*) filter (where _total) over (
            partition by _file order by {{ row }} rows between unbounded preceding and 1 preceding
        ) as section
    from {{ rows }} as scanned
    where _file in (
        select _file from {{ rows }} group by _file
        having bool_or(_total) or arg_max_null(_total, {{ row }}) is not null
    )
),

summed as (
    select
        position, _file, is_labelled, is_bare, has_gaps,
        position = max(position) over (partition by _file) as is_last,
        count(*) over in_file as rows_above,
        false
        {% for name in numbers %}
        {% set figure %}figures[{{ loop.index }}]{% endset %}
        or {{ figure }} <> 0 and least(
            abs({{ figure }} - sum(figure_{{ loop.index }}) over in_file),
            abs({{ figure }} - sum(figure_{{ loop.index }}) over in_section)
        ) <= 0.005 + abs({{ figure }}) * 1e-9
        {% endfor %}
        as adds_up,
        list_count(figures) > 0 as has_figures
    from marked
    window
        in_file as (partition by _file order by position rows between unbounded preceding and 1 preceding),
        in_section as (partition by _file, section order by position rows between unbounded preceding and 1 preceding)
),

judged as (
    select position, _file, case
        when is_labelled and adds_up and (is_last or has_gaps) then 'total'
        when is_labelled and is_last and has_gaps and not has_figures and {{ numbers | length > 0 }} then 'total'
        when is_labelled and is_last and has_gaps then 'odd total'
        when not is_labelled and is_last and is_bare and adds_up and rows_above > 1 then 'odd total'
    end as cause
    from summed
)

select position, _file, cause, null, null
from judged
where cause is not null
