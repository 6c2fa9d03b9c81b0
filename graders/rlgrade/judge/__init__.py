"""Step 3: verdicts on plain data."""
