"""Finding the code in a folder or a zip, and reading it without running it."""
