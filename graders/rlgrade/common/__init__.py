"""Plumbing that every other folder may use."""
