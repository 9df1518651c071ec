def test_a_declared_normalize_is_built_again_with_its_first_parameters(wh, write):
    write("marts/m/mart.yml", "models: {scaled: {method: normalize, from: numbers, columns: x}}")
    write("marts/m/numbers.sql", "select unnest([0, 10]) as x")
    wh.run()
    write("marts/m/numbers.sql", "select unnest([0, 10, 20]) as x")
    wh.run()
    assert wh.sql("select x_scaled from m.scaled order by x").fetchall() == [(0,), (1,), (2,)]
