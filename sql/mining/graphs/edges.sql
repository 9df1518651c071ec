-- One row per pair of linked nodes.
select source, target, {% if lengths %}min{% else %}fsum{% endif %}(weight) as weight
from {{ links }}
group by source, target
