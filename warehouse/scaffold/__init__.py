"""Writes projects: the demo, and drafts from a user's own files."""
