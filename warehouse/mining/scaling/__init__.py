"""Normalization and sampling."""
