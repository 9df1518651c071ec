# The star and mart of examples/complete_journey, as a dbt project.
name: journey
profile: journey
flags: {send_anonymous_usage_stats: false}
models: {journey: {+materialized: table}}
