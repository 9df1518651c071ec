-- The Minkowski distance of power p between two lists.
{% import "serve/macros/vectors.sql" as vectors %}
{% call vectors.if_comparable() %}
case
    when p < 1 then error('The power of a Minkowski distance must be at least 1.')
    when isinf(p::double) then (select max(_gap) {{ vectors.from_gaps() }})
    else pow((select sum(pow(_gap, p)) {{ vectors.from_gaps() }}), 1 / p)
end
{% endcall %}
