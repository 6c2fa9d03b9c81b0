"""Step 2: running code that cannot be trusted, and seeing what it does."""
