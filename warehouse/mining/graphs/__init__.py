"""Graphs, from a table of edges or from co-purchases: communities, anomalies, paths and subgraphs."""
