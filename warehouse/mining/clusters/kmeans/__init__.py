"""k-means, in memory and on Spark."""
