{{ config(materialized='incremental', incremental_strategy='append') }}
{{ members('store', "select 0::bigint as store_id limit 0") }}
