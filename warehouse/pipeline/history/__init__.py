"""What lies beside the warehouse to tell of earlier runs: the log and the kept versions."""
