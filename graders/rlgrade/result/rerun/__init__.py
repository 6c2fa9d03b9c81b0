"""Grading a submission again, with only those parts run that a change can affect."""
