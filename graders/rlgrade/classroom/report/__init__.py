"""The class report, for staff."""
