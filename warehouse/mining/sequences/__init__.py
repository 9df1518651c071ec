"""Sequential patterns: sets of items that follow one another."""
