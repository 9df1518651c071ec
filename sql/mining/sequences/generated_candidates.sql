-- One row per candidate: two frequent patterns, joined where a without its first item equals b without its last.
select list_append(a.codes, b.codes[-1]) as codes, a.id as prefix, b.id as suffix
from {{ level }} as a
join {{ level }} as b on list_prepend(a.codes[2] - a.codes[2] % 2, a.codes[3:]) = b.codes[:-2]
