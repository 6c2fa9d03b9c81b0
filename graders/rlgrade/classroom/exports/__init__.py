"""Finding the submissions in an export, and whose each one is."""
