"""Sequential patterns. Both peers take one item an event."""


def prefixspan(count, db):
    import pyarrow as pa
    from prefixspan import PrefixSpan

    rows = db.sql("select list(item order by position) from lab.input group by sequence").fetchall()
    return pa.table(list(zip(*PrefixSpan([row[0] for row in rows]).frequent(count), strict=True)), ["count", "pattern"])


def rusket(count, db):
    import pyarrow as pa
    from rusket import PrefixSpan

    events = db.sql("select sequence, position, item from lab.input").df()
    model = PrefixSpan.from_transactions(
        events, user_col="sequence", time_col="position", item_col="item", min_support=count
    )
    return pa.Table.from_pandas(model.mine()).rename_columns(["count", "pattern"])
