-- The share of the members of two lists that are in only one of them.
case
    when a is null or b is null then null
    when list_unique(list_concat(a, b)) = 0 then 0
    else 2 - (list_unique(a) + list_unique(b)) / list_unique(list_concat(a, b))
end
