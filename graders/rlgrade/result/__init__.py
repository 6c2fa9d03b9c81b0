"""Step 4: blame, lending, diagnosis and points."""
