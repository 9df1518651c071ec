"""How the same work is done without Lodestar, at each library's best settings.

A peer takes a connection, reads `lab.input`, and gives a relation, a data frame or an Arrow table. It imports
what it needs when it is called, so that as a script it pays for nothing else.
"""


def opened(file):
    import duckdb

    db = duckdb.connect(file, read_only=True)
    db.execute("set enable_progress_bar = false")
    return db


def in_sql(query, db):
    return db.sql(query)
