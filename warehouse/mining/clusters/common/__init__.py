"""What all clustering methods share: reading features, distances, cluster numbers and side results."""
