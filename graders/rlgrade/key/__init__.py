"""Step 1: each check's cases and answers."""
