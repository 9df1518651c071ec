"""Sequential patterns."""
