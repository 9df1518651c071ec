-- One row: a fitted model's kind, labels, calibration and threshold.
select
    {{ ensemble }} as ensemble,
    {{ positive }} as positive,
    cast({{ negative }} as varchar) as negative,
    cast({{ slope }} as double) as slope,
    cast({{ intercept }} as double) as intercept,
    {{ threshold }} as threshold
