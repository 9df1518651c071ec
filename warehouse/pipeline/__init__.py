"""Plans, runs and records a build."""
