"""The data catalog in the file: comments, meta.catalog, meta.columns, meta.relationships and meta.lineage."""
