"""`rlgrade audit`: measuring the grader itself."""
