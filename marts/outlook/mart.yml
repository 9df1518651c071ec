# These methods need the analytics extra. Without it, `warehouse demo` leaves this mart out.
description: Seasons, forecasts, product neighbourhoods, and who is about to leave.
models:
  seasons: {method: decompose, from: core.sales, time: sold_at, value: amount, grain: day, missing: zero}
  next_month:
    method: forecast
    from: core.sales
    time: sold_at
    value: amount
    grain: day
    missing: zero
    horizon: 28
  neighbourhoods:
    method: communities
    from: select antecedent_text as source, consequent_text as target, lift from merchandising.baskets where lift > 3
    weight: lift
  leavers:
    method: classify
    from: merchandising.customers
    target: lapsed
    columns: [age, tier, frequency, spend]
    ensemble: extra-trees  # quicker than auto, and steadier on so few lapsed customers
    estimators: 30
