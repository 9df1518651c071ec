-- One row per model, actual class and predicted class, empty cells included.
select
    model,
    if(actual, {{ positive }}, {{ negative }}) as actual,
    if(predicted, {{ positive }}, {{ negative }}) as predicted,
    count
from {{ metrics }},
lateral (
    values
        (1, true, true, true_positives),
        (2, true, false, false_negatives),
        (3, false, true, false_positives),
        (4, false, false, true_negatives)
) as cells (cell, actual, predicted, count)
order by model = 'baseline', cell
