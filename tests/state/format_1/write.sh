#!/usr/bin/env bash
# Writes project.tar.gz with release 0.2.0 (commit 93cd3c7): write.sh PATH_OF_THAT_RELEASES_COMMAND
# The archive holds the declarations, the warehouse, its log and a mart's own file, but no source file.
set -euo pipefail
warehouse=$1
archive=$(cd "$(dirname "$0")" && pwd)/project.tar.gz
cd "$(mktemp -d)"
mkdir -p data etl marts/lab marts/own
test "$("$warehouse" --version)" = "lodestar-warehouse 0.2.0"

cat >etl/shop.yml <<'YAML'
sources:
  sales:
    path: data/sales_*.csv
    max_rejects: 1
    columns: {id: integer, basket: integer, product_id: text, customer_id: text, sold_at: timestamp, amount: "decimal(12,2)"}
  stock: {path: data/stock_*.csv, replace_by: day, columns: {day: date, product_id: text, on_hand: integer}}
  products: {path: data/products*.csv, columns: {product_id: text, name: text, category: text}}
  customers: {path: data/customers.csv, columns: {customer_id: text, city: text}}
dimensions:
  product: {from: products, key: product_id, history: true, hierarchy: [category, name]}
  customer: {from: tidy_customers, key: customer_id, history: true}
facts:
  sales:
    from: sales
    grain: id
    time: sold_at
    dimensions: {product: product_id, customer: customer_id}
    measures: {amount: sum}
  stock: {from: stock, time: day, dimensions: {product: product_id}, measures: {on_hand: last}}
checks:
  small: {from: core.sales, range: {amount: {max: 50}}, severity: warn}
YAML
echo 'select customer_id, upper(city) as city from staging.customers' >etl/tidy_customers.sql
cat >marts/lab/mart.yml <<'YAML'
file: lab.duckdb
aggregates:
  by_category: {from: sales, by: [product_category]}
models:
  segments: {method: kmeans, from: core.sales, columns: [amount], k: 2}
  scaled: {method: normalize, from: core.sales, columns: [amount]}
  baskets: {method: rules, from: core.sales, basket: basket, item: product_id, min_count: 1}
YAML
echo 'select product_category, sum(amount) as amount from core.sales group by all' >marts/lab/totals.sql
cat >marts/own/mart.yml <<'YAML'
kind: independent
sources:
  targets: {path: data/targets.csv, columns: {product_id: text, target: integer}}
reconcile:
  targets: {from: targets, measure: sum(target), core: core.sales, core_measure: sum(amount), severity: warn}
YAML

save() { printf '%s\n' "${@:2}" >"data/$1"; }
sales() { save "sales_$1.csv" id,basket,product_id,customer_id,sold_at,amount "${@:2}"; }

sales 9 '1,1,a,ann,2024-01-05 10:00,1' '2,1,b,ann,2024-01-05 10:00,2' '3,2,a,bob,2024-01-06 11:00,3' '4,2,x,bob,2024-01-06 11:00,90'
save stock_2024-01-01.csv day,product_id,on_hand 2024-01-01,a,5 2024-01-02,a,4
save products_2024-01-01.csv product_id,name,category b,Bread,Bakery a,Apple,Fruit
save customers.csv customer_id,city bob,Oslo ann,Oslo
save targets.csv product_id,target a,10
"$warehouse" run

# In this release sales_10.csv comes before sales_9.csv, so its row 3 loses. The upper cluster becomes the larger one.
sales 10 '3,2,a,bob,2024-01-06 11:00,33' '5,3,a,al,2024-02-05 10:00,91' '6,3,b,al,2024-02-05 10:00,92' \
  '7,4,a,ann,2024-02-06 10:00,93' '8,4,b,ann,2024-02-06 10:00,lots'
save stock_2024-01-02.csv day,product_id,on_hand 2024-01-02,a,3
save products_2024-02-01.csv product_id,name,category a,Apple,Pome
save customers.csv customer_id,city bob,Bergen ann,Oslo
"$warehouse" run

sales bad '1,1,a,ann,2024-01-05 10:00,1.5'
save products.csv product_id,name,category b,Bread,Bread
"$warehouse" run
"$warehouse" unload data/sales_bad.csv

tar --owner=0 --group=0 --numeric-owner -czf "$archive" etl marts warehouse.duckdb warehouse.duckdb.log lab.duckdb
