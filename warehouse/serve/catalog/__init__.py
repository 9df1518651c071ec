"""The file's description of itself: comments, meta.catalog, meta.columns, meta.relationships and meta.lineage."""
