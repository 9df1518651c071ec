"""How good the default answers are, on public data."""
