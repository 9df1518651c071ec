"""A peer as a script: `python -m benchmarks.peers PICKLED_PEER WAREHOUSE OUTPUT`."""

import pickle
import sys

from benchmarks.peers import opened

peer, file, output = sys.argv[1:]
with opened(file) as db:
    db.register("found", pickle.loads(bytes.fromhex(peer))(db))
    db.table("found").write_parquet(output)
