"""Clustering: a package for each family of methods, and `common` for what they share."""
