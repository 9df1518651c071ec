{{ config(materialized='incremental', incremental_strategy='append') }}
{{ members('household', "select household_id, age, income, home_ownership, household_size from 'data/demographics.csv'") }}
