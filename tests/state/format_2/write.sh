#!/usr/bin/env bash
# Writes project.tar.gz with release 0.3.0 (commit 5fabde2): write.sh PATH_OF_THAT_RELEASES_COMMAND
# The archive holds the declarations, the warehouse and its log, but no source file.
set -euo pipefail
warehouse=$1
archive=$(cd "$(dirname "$0")" && pwd)/project.tar.gz
cd "$(mktemp -d)"
mkdir -p data etl marts/lab
test "$("$warehouse" --version)" = "lodestar-warehouse 0.3.0"

cat >etl/shop.yml <<'YAML'
sources:
  sales:
    path: data/sales_*.csv
    columns: {id: integer, basket: integer, product_id: text, sold_on: date, quantity: integer, amount: "decimal(12,2)"}
  products: {path: data/products*.csv, columns: {product_id: text, name: text, category: text}}
dimensions:
  product: {from: products, key: product_id, history: true, hierarchy: [category, name]}
facts:
  sales:
    from: sales
    grain: id
    time: sold_on
    dimensions: {product: product_id}
    measures: {amount: sum, price: {aggregate: ratio, column: amount, per: quantity}}
YAML
cat >marts/lab/mart.yml <<'YAML'
aggregates:
  monthly: {from: sales, by: [month, product_category]}
models:
  means: {method: kmeans, from: core.sales, columns: [quantity, amount], k: 3}
  medoids: {method: pam, from: core.sales, columns: [quantity, amount], k: 3}
  dense: {method: dbscan, from: core.sales, columns: [quantity, amount], eps: 0.6, min_points: 3}
  cells: {method: sting, from: core.sales, columns: [quantity, amount], grid: 4, density: 0.02}
  scaled: {method: normalize, from: core.sales, columns: [amount]}
  baskets: {method: rules, from: core.sales, basket: basket, item: product_id, min_count: 1}
YAML
echo 'select product_category, sum(amount) as amount from core.sales group by all' >marts/lab/totals.sql

# sales FILE FIRST_ID LAST_ID SIZES: rows in three groups, each of the size that the id picks from SIZES.
sales() {
  local sizes=("${@:4}") products=(a b c)
  echo id,basket,product_id,sold_on,quantity,amount >"data/sales_$1.csv"
  for id in $(seq "$2" "$3"); do
    size=${sizes[id % ${#sizes[@]}]}
    echo "$id,$((id / 2)),${products[id % 3]},$1-$((10 + id % 9)),$((size + id % 2)),$((size * size + id % 5))"
  done >>"data/sales_$1.csv"
}

printf '%s\n' product_id,name,category a,Apple,Fruit b,Bread,Bakery c,Cake,Bakery >data/products_2024-01-01.csv
sales 2024-01 1 24 1 1 1 10 10 30
"$warehouse" run
# The smallest group becomes the largest, so a fresh clustering would number the groups otherwise.
printf '%s\n' product_id,name,category a,Apple,Pome >data/products_2024-02-01.csv
sales 2024-02 25 48 30 30 30 30 31 10
"$warehouse" run

tar --owner=0 --group=0 --numeric-owner -czf "$archive" etl marts warehouse.duckdb warehouse.duckdb.log
