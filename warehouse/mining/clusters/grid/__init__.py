"""Grid-based clustering: STING, WaveCluster and CLIQUE."""
