-- One row per pair of linked nodes.
select source, target, {% if weights_are_lengths %}min{% else %}fsum{% endif %}(weight) as weight
from {{ links }}
group by source, target
