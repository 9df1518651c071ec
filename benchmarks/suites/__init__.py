"""A module for each area. Each has a list `CASES`."""
