-- One row per line, with its amount at the listed price of its item.
select line.*, line.{{ quantity }} * item.{{ price }} as {{ amount }}
from staging.{{ lines }} as line
left join staging.{{ lookup }} as item on item.{{ key }} = line.{{ reference }}
