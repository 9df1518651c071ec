"""Connections, SQL rendering and publishing."""
