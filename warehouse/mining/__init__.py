"""The mining methods, a folder per family."""
