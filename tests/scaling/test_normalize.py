import numpy as np
import pyarrow as pa
import pytest
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from warehouse import Warehouse
from warehouse.errors import OptionError

VALUES = "select unnest([12, 19, 21, 23, 25, 35, 47, 48, 59, 65]) as x"
MINMAX = [0, 0.1321, 0.1698, 0.2075, 0.2453, 0.4340, 0.6604, 0.6792, 0.8868, 1]
ZSCORE = [-1.3482, -0.9449, -0.8297, -0.7144, -0.5992, -0.0230, 0.6683, 0.7260, 1.3597, 1.7054]

either_way = pytest.mark.parametrize("apply", ["python", "sql"])
either_scale = pytest.mark.parametrize("scale", ["minmax", "zscore"])


def scaled(wh, source, **options):
    return [row[0] for row in wh.mine("normalize", source, columns="x", **options).select("x_scaled").fetchall()]


@either_way
def test_the_worked_example(wh, apply):
    assert scaled(wh, VALUES, apply=apply) == pytest.approx(MINMAX, abs=5e-5)
    assert scaled(wh, VALUES, scale="zscore", apply=apply) == pytest.approx(ZSCORE, abs=5e-5)


@either_way
@either_scale
def test_a_constant_scales_to_zero_but_tiny_values_still_scale(wh, scale, apply):
    assert scaled(wh, "select 0.1::double as x from range(7)", scale=scale, apply=apply) == [0] * 7
    assert scaled(wh, "select 1e100 as x from range(2)", scale=scale, apply=apply) == [0, 0]
    tiny = scaled(wh, "select unnest([1e-12, 2e-12, 3e-12]) as x", scale=scale, apply=apply)
    assert tiny == pytest.approx([0, 0.5, 1] if scale == "minmax" else [-(1.5**0.5), 0, 1.5**0.5], abs=1e-9)


@either_way
@pytest.mark.parametrize(
    ("options", "peer"), [({"range": [-1, 3]}, MinMaxScaler((-1, 3))), ({"scale": "zscore"}, StandardScaler())]
)
def test_groups_equal_scikit_learn(wh, options, peer, apply):
    random = np.random.default_rng(0)
    values, group = random.lognormal(size=(5000, 2)) + np.array([1e6, 0]), random.integers(3, size=5000)
    table = pa.table(
        {"id": range(5000), "count": pa.array(group, mask=group == 2), "x1": values[:, 0], "low": values[:, 1]}
    )
    found = wh.mine("normalize", table, columns=["x1", "low"], by="count", apply=apply, **options)
    found = np.array(found.order("id").select("x1_scaled, low_scaled").fetchall())
    for each in range(3):
        assert np.allclose(found[group == each], peer.fit_transform(values[group == each]), atol=1e-7)


def test_200_columns(wh):
    values = np.random.default_rng(0).lognormal(size=(200, 99))
    table = pa.table({f"x{index}": column for index, column in enumerate(values)})
    fitted = wh.mine("normalize", table, columns=table.column_names, scale="zscore", result="parameters")
    assert np.allclose(fitted.select("mean, deviation").fetchall(), np.c_[values.mean(axis=1), values.std(axis=1)])


def test_parameters_do_not_depend_on_row_order(wh):
    values = np.random.default_rng(0).lognormal(size=20_000)
    fits = {
        wh.mine("normalize", pa.table({"x": each}), columns="x", scale="zscore", result="parameters").fetchall()[0]
        for each in (values, values[::-1], np.sort(values))
    }
    assert len(fits) == 1


@pytest.mark.parametrize("apply", ["python", "sql"])
def test_values_that_are_not_finite_scale_to_null(cli, apply):
    query = "select unnest([1, null, 'nan'::double, 'inf'::double, 3]) as x"
    outcome = cli("mine", "normalize", query, "--columns", "x", "--apply", apply, "--format", "csv")
    assert [line.split(",")[1] for line in outcome.out.splitlines()[1:]] == ["0.0", "", "", "", "1.0"]
    assert "in 3 rows" in outcome.err


@either_way
@pytest.mark.parametrize("by", [[], ["g"]])
def test_no_rows(wh, by, apply):
    assert scaled(wh, "select 1 as x, 2 as g where false", scale="zscore", by=by, apply=apply) == []


def test_bad_options(wh):
    with pytest.raises(OptionError, match="not numbers"):
        scaled(wh, "select 'a' as x")
    with pytest.raises(OptionError, match="a higher one"):
        scaled(wh, VALUES, range=[1, 1])
    with pytest.raises(OptionError, match="too far apart"):
        scaled(wh, VALUES, range=[-1e308, 1e308])


def test_rescale_in_sql(wh):
    assert wh.sql("select rescale(3, 1, 4), rescale(3, 1, 0), rescale(null, 1, 4)").fetchall() == [(0.5, 0, None)]


def test_new_rows_scale_as_the_first_did(write, tmp_path, shell):
    write(
        "etl/x.yml",
        "sources: {x: {path: 'data/*.csv', columns: {g: text, x: double, y: double}}}\nfacts: {x: {from: x}}",
    )
    write(
        "marts/m/mart.yml",
        """
        kind: dependent
        models:
          kept: {method: normalize, from: core.x, columns: [x], by: [g]}
          anew: {method: normalize, from: core.x, columns: [x, y], scale: zscore, refit: true}
        """,
    )
    warehouse = Warehouse(tmp_path)
    for number, rows in enumerate(["a,0,1\na,10,2", "a,20,3\nb,1,4\nb,3,5"]):
        write(f"data/{number}.csv", f"g,x,y\n{rows}\n")
        warehouse.run()
    assert warehouse.sql("select list(x_scaled order by y) from m.kept").fetchall() == [([0, 1, 2, 0, 1],)]
    assert warehouse.sql("select y_scaled from m.anew where y = 3").fetchall() == [(0,)]
    script = """
        select bool_and(m.kept_scale(g, x) = kept.x_scaled and m.kept_unscale(g, kept.x_scaled) = x
            and m.anew_scale(x, y).y = y_scaled and abs(m.anew_unscale(anew.x_scaled, y_scaled).x - x) < 1e-12) as same
        from m.kept join m.anew using (g, x, y)
    """
    assert shell(script, tmp_path / "warehouse.duckdb") == [{"same": True}]
