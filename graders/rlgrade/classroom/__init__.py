"""`rlgrade grade-class`: from a course site's export to a gradebook and a report."""
