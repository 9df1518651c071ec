"""Owns the `meta` schema: its tables, the format version, and migrations. Other layers get typed records."""
