"""Erases a member of a dimension: finds where it is, scrubs what cannot be rebuilt, and purges the files around."""
