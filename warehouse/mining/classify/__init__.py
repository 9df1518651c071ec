"""Classification with rare classes."""
