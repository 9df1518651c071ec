import duckdb
import pandas as pd
import pyarrow as pa
import pytest

from warehouse import UsageError


def test_sql_reads_what_it_is_handed(wh):
    frame = pd.DataFrame({"n": [1, 2, 9]}, index=pd.Index(list("abc"), name="id"))
    first = wh.sql("with big as (from t where n > ?) select id from big order by id desc; -- end", [1], t=frame)
    second = wh.sql("from t", t=pa.table({"x": [0]}))
    assert (first.fetchall(), second.fetchall()) == ([("c",), ("b",)], [(0,)])
    others = {"a b": first, "c": duckdb.connect().sql("select 'c' as id")}
    assert wh.sql('select id from "a b" join c using (id)', **others).fetchall() == [("c",)]
    assert wh.sql("select count(distinct cluster) from kmeans('t', columns := ['n'], k := 2)", t=frame).fetchall() == [
        (2,)
    ]
    with pytest.raises(UsageError, match="data frame"):
        wh.sql("from t", t=3)


def test_mine_keeps_a_named_index(wh):
    frame = pd.DataFrame({"region": list("nns"), "id": list("abc"), "n": [1.0, 2.0, 9.0]})
    assert wh.mine("normalize", frame.set_index(["region", "id"]), columns="n").columns[:2] == ["region", "id"]
    assert wh.mine("normalize", frame.set_index("id", drop=False), columns="n").columns[:3] == list(frame)
    assert wh.mine("normalize", frame, columns="n").columns[:3] == list(frame)
