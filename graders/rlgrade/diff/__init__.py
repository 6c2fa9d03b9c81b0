"""`rlgrade diff`: where a submission leaves the reference."""
