"""k-medoids: PAM, CLARA and CLARANS."""
