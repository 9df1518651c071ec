-- Whether a customer who last came so many days ago counts as lost.
create macro has_lapsed(days) as days > {{ var('lapsed_after_days') }};
