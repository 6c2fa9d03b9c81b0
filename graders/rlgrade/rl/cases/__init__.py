"""Building cases, and working out truths and chances. Only checks/ may import this package."""
