"""A project's declarations, their validation and their dependency graph."""
