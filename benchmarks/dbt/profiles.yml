journey:
  target: main
  outputs:
    main: {type: duckdb, path: warehouse.duckdb, schema: core, threads: 2}
