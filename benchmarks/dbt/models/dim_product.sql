{{ config(materialized='incremental', incremental_strategy='append') }}
{{ members('product', "select product_id, department, product_category, product_type, brand, package_size from 'data/products.csv'") }}
