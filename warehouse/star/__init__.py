"""Dimensions, facts and checks."""
